"""MLIR's generic form as a tree, and the passes over it."""
