"""Truth tables and netlists from files."""
