"""Models outside a run: stored, and exported."""
