"""What makes kernels look like DEAP's operators, and Python operators like kernels."""
