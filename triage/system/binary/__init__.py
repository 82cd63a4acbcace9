"""Reads symbols and dependencies from ELF, PE and Mach-O files."""
