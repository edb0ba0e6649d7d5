"""From tickets to cases: the steps that the flows are made of."""
