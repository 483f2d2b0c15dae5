"""`guided-ants`, whose heuristic is how much each choice promises to lower the error."""
