"""Self-contained HTML pages. The templates, styles and scripts are in page/."""
