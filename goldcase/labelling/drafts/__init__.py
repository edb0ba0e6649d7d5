"""Drafts: a proposed label for each case, which counts for nothing until a person saves it."""
