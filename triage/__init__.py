"""Reproduce, minimize and audit IREE failures."""
