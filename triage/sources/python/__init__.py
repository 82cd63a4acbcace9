"""Reads the Python in a report without running it."""
