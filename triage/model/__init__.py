"""The values that every layer shares: commands, calls, cases and outcomes."""
