"""Drops single names from an import of several."""

from collections.abc import Iterator, Sequence

import libcst as cst

from reducers.python.program import Edit, Script, editing
from reducers.search import one_by_one


def _names(script: Script) -> Iterator[Edit]:
    for node in script.all_nodes:
        if isinstance(node, cst.Import | cst.ImportFrom) and isinstance(node.names, Sequence):
            for gone in node.names if len(node.names) > 1 else ():
                yield _importing(node, [alias for alias in node.names if alias is not gone])


def _importing(statement: cst.CSTNode, aliases: Sequence[cst.ImportAlias]) -> Edit:
    names = [alias.with_changes(comma=cst.MaybeSentinel.DEFAULT) for alias in aliases]
    return {statement: lambda node: node.with_changes(names=names)}


NAMES = editing("imported names", _names, one_by_one)
