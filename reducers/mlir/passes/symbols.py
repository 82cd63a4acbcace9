"""Removes the functions, globals, executables and initializers that nothing refers to."""

from collections.abc import Sequence

from reducers.mlir.functions import without_orphaned_symbols
from reducers.mlir.ir import Op
from reducers.mlir.module import Module
from reducers.model import Pass


def _unreferenced(module: Module) -> list[Op]:
    top_level = set(module.root.children())
    return [
        op
        for op in module.root.walk()
        if op is not module.root
        and (op.symbol or (op in top_level and not op.results))
        and op.symbol not in module.root.references
    ]


def _remove(module: Module, ops: Sequence[Op]) -> Module | None:
    root = without_orphaned_symbols(module.root, module.root.replacing(dict.fromkeys(ops, ())))
    # That an empty module does not fail this way was checked before the search began.
    return module.with_root(root) if any(root.children()) else None


SYMBOLS = Pass("symbols", _unreferenced, _remove)
