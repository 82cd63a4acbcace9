"""Decides what a stranger's commands and IR may do."""
