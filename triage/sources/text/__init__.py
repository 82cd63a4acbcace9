"""Reads a report's prose, logs and blocks of IR."""
