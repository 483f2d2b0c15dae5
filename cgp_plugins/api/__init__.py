"""All that components know of the core and of each other."""
