"""Case folders, issue text and other things that people read."""
