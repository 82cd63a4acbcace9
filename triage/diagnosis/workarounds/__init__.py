"""Finds changes to a failing command with which the whole model compiles and is right."""
