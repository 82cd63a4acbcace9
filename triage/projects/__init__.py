"""Whose tools are being triaged: a file or folder for each project, and one table of them."""
