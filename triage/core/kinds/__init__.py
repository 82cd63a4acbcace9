"""The kinds of failure: a file for each, and one table of them."""
