"""Regression and classification on the user's own table."""
