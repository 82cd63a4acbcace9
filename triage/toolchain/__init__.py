"""Finds, fetches and describes compilers."""
