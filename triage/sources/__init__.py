"""Turns what the user names into cases."""
