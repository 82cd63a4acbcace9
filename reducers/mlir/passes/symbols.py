"""Removes the functions, globals, executables and initializers that nothing refers to."""

from collections.abc import Sequence
from functools import partial

from reducers.mlir.functions import all_functions, exports, without_orphaned_symbols
from reducers.mlir.ir import Op
from reducers.mlir.module import Module
from reducers.model import Pass


def _unreferenced(module: Module) -> list[list[Op]]:
    """Each with its exports, which would be left with no function."""
    top_level = set(module.root.children())
    exported = {inner: list(exports(top)) for top in top_level for inner in all_functions(top)}
    return [
        [op, *(export for export in exported.get(op, ()) if export.symbol == op.symbol)]
        for op in module.root.walk()
        if op is not module.root
        and (op.symbol or (op in top_level and not op.results))
        and op.symbol not in module.root.references
    ]


def _remove(module: Module, sites: Sequence[list[Op]], *, with_orphans: bool) -> Module | None:
    root = module.root.replacing({op: () for ops in sites for op in ops})
    root = without_orphaned_symbols(module.root, root) if with_orphans else root
    # That an empty module does not fail this way was checked before the search began.
    return module.with_root(root) if any(root.children()) else None


SYMBOLS = Pass("symbols", _unreferenced, partial(_remove, with_orphans=True))
CALLERS = Pass("callers", _unreferenced, partial(_remove, with_orphans=False))
"""Keeps what only the removed symbols referred to, since a tool may work on that all the same."""
