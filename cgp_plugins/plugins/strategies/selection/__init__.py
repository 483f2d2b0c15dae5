"""The selections."""
