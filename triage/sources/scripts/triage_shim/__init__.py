"""What runs inside the script's own interpreter.

That need not have iree-triage and may be as old as Python 3.9, so this package uses only the
standard library. Its name is one that no script's own modules will have.
"""
