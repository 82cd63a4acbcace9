"""Deletes statements: whole functions and classes first, then what is inside those that stay."""

from collections.abc import Iterator

import libcst as cst

from reducers.python.program import Edit, Script, editing, removed


def _outermost(script: Script) -> Iterator[Edit]:
    """The last come first, since a definition can only go after its users."""
    return ({statement: removed} for statement in reversed(script.tree.body))


def _nested(script: Script) -> Iterator[Edit]:
    for block in script.nodes(cst.IndentedBlock):
        yield from ({each: removed} for each in reversed(block.body))


def _clauses(script: Script) -> Iterator[Edit]:
    for kind in (cst.Else, cst.Finally, cst.ExceptHandler, cst.Decorator):
        yield from ({clause: removed} for clause in script.nodes(kind))
    for line in script.nodes(cst.SimpleStatementLine):
        yield from ({each: removed} for each in line.body if len(line.body) > 1)


OUTERMOST = editing("statements", _outermost)
NESTED = editing("nested statements", _nested)
CLAUSES = editing("clauses and decorators", _clauses)
