"""Shrinks programs while an oracle holds. Knows no tools, processes or terminal."""
