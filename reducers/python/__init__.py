"""Reduces a Python script. TVMScript is Python's syntax, so the same passes work inside it."""
