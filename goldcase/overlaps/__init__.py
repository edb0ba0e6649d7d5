"""Finding tickets that a training corpus already holds, and cases that repeat one another."""
