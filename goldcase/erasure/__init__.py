"""The records of what must go, and the one step that removes it."""
