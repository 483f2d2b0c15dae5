"""`circuit-search`: from a truth table to a small circuit."""
