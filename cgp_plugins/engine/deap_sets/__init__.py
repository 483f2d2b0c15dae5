"""DEAP's primitive sets and trees, as our functions and programs."""
