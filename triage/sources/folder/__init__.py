"""Case folders: what they record, and which one a reduction may write."""
