"""From a table to the matrix that the methods see."""
