"""Dimlens: exploratory dimensionality reduction and clustering."""
