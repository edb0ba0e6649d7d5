"""Benchmarks. docs/benchmarks.md has their results and methods."""
