"""What gives the right results: a file for each kind of reference, and one table of them."""
