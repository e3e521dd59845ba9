"""Models on disk: the folder, its lock, its older formats, and exports."""
