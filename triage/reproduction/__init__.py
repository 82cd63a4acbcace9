"""Runs a source's cases on the likely toolchains, and says what the runs amount to."""
