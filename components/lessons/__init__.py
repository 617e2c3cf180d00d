"""Lessons that drive the real dashboard. They are data: see lessons.toml."""
