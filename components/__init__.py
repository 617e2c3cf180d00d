"""Pure builders: a result in, a piece of the page out."""
