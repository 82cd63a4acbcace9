"""IREE: its tools, targets, flags and releases."""
