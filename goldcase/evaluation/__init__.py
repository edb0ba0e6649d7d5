"""Putting a set to work: exporting it, replaying an agent against it, scoring the run and gating a deploy."""
