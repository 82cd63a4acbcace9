"""Finds where a failure comes from, and which targets and releases have it."""
