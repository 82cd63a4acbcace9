"""Says whether binaries will load and work together, without loading them.

Inputs are read into a `Subject`, which holds what a model of the loader does with them.
Each file in `rules` looks at the subject and yields findings.
"""
