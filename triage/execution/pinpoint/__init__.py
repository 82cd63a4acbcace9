"""Asks the compiler where it fails: in which phase, pass and dispatch."""
