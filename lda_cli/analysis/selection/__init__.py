"""Comparing models and numbers of topics on one held-out split."""
