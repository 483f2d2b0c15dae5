"""What compiled code is made of: kernels, their state, the random stream, and vector maths."""
