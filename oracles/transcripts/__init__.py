"""`oracles sessions`: what past sessions did and cost, and what was or would have been caught."""
