"""The analysis, with no knowledge of the page."""
