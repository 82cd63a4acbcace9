"""Runs Python reproducers: in a copy of their folder, under limits, with any interpreter."""
