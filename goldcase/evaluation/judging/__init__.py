"""Asking a language model what code cannot decide."""
