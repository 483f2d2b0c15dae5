"""Print a program: one walk, one table of spellings, and a small class for each language."""
