"""The kinds of failure: a class for each, and one table of them."""
