"""Turns what a tool printed into failures and signatures."""
