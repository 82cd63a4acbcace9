"""Takes a case through its steps, and judges its results."""
