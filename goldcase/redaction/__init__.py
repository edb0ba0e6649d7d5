"""Replacing personal data with tokens, and checking that none is left."""
