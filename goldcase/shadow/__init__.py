"""Shadow runs: two agents on recent tickets, and where they differ."""
