"""Trees, stored as their nodes in prefix order."""
