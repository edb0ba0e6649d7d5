"""Runs under the user's own Python, 3.9 or later, and so imports nothing but the standard library."""
