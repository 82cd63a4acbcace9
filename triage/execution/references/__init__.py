"""What gives the right results: the kinds of reference, and one table of them."""
