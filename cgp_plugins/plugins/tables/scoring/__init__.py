"""Tasks over real numbers, and the interpreter that they share."""
