"""Checks a failure before any search, and puts its form, oracle and guards together."""
