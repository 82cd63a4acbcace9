"""A benchmark of the crashes that were fixed in IREE's own history."""
