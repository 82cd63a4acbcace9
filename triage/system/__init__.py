"""Processes, files and binary formats."""
