"""The contracts through which components meet the core and each other."""
