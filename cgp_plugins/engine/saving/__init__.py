"""The state of a run's components, as JSON."""
