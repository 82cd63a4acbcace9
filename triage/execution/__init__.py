"""Runs the steps of a case, and judges the results."""
