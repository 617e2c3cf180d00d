"""Wiring between the page and the core."""
