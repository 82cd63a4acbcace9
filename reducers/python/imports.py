"""Drops single names from an import of several."""

from collections.abc import Iterator

import libcst as cst

from reducers.python.program import Edit, Script, editing, removed


def _names(script: Script) -> Iterator[Edit]:
    statements: list[cst.Import | cst.ImportFrom]
    statements = [*script.nodes(cst.Import), *script.nodes(cst.ImportFrom)]
    for statement in statements:
        if not isinstance(statement.names, cst.ImportStar) and len(statement.names) > 1:
            yield from ({alias: removed} for alias in statement.names)


NAMES = editing("imported names", _names)
