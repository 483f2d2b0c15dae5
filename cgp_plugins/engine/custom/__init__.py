"""A problem that has only the user's own fitness."""
