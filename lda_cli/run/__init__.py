"""One run: what was asked, where it starts, the gate, and resuming and publishing it."""
