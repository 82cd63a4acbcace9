"""Values, devices and comparisons for running a compiled module."""
