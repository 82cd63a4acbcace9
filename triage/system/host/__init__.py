"""What differs between operating systems: a small interface, a file for each, one table."""
