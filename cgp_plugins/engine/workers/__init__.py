"""Other processes and machines, for studies and islands."""
