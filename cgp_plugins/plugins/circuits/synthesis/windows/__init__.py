"""Shrink a netlist of any width, one window of few inputs at a time."""
