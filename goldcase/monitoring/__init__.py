"""Watching production: how live threads went, and whether the set still stands for them."""
