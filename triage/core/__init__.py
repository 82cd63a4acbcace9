"""What a case, an outcome and a failure are."""
