"""Measuring a judge against people, and correcting its pass rate by their answers."""
