"""A corpus is a folder of case folders: which are one bug, and what each did on each release."""
