"""Boolean problems: truth tables, their files, and the bit-parallel interpreter."""
