"""Turns commands, reports and files into cases."""
