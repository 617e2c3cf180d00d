"""Clusters described for a reader who is no analyst: traits, rates, words and rules, all in the file's own terms."""
