"""Reads command lines, as they are typed or as a report shows them."""
