"""Connects the reducers to real tools."""
