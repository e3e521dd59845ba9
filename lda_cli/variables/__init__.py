"""Metadata, which is text, as groups, numbers, dates, labels and the terms of a regression."""
