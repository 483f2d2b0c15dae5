"""What a genome means, whatever its representation: programs, their functions, and models."""
