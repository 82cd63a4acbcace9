"""Finds the op at which a wrong result, a NaN or an infinity begins."""
