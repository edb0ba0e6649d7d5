"""The support policy: its clauses, and what a change to it touches."""
