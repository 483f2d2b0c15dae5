"""Studies: many runs, their tuning, and the report on them."""
