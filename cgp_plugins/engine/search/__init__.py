"""`evolve`, the one driver of a search, and its parts."""
