"""The shapes of tickets, cases, labels, manifests and settings."""
