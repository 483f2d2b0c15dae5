"""Cartesian genetic programming, with one row of nodes."""
