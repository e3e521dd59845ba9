"""From files to integer arrays and a vocabulary."""
