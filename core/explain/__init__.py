"""What a result means, and whether to believe it."""
