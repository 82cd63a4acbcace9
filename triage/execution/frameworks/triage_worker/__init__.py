"""What runs in the interpreter that has the frameworks.

That need not have iree-triage and may be as old as Python 3.9, so this package uses only numpy and
the framework. Each `*_actions` module has the functions that a worker can be asked to call.
"""
