"""Labels and reviews: storing, checking and reconciling them, and the page on which people make them."""
