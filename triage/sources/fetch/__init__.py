"""Gets a report's text and the files that come with it."""
