"""Reading tickets and training corpora from wherever a team keeps them."""
