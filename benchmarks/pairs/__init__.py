"""Pairs of real failures, labelled as one bug or two."""
