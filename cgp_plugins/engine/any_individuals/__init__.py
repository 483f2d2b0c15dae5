"""Replacement schemes for any DEAP individuals, which have no genes that we could read."""
