"""Puts a body in the place of its `if`, `with`, loop or `try`, or of the only call to it."""

from collections.abc import Iterator
from typing import Any

import libcst as cst
import libcst.matchers as m

from reducers.python.program import Change, Edit, Script, editing, removed
from reducers.search import one_by_one

_WRAPPERS = (cst.If, cst.With, cst.For, cst.While, cst.Try)


def _body(block: Any) -> Change:
    statements = block.body if isinstance(block, cst.IndentedBlock) else []
    return lambda _: cst.FlattenSentinel(statements)


def _wrappers(script: Script) -> Iterator[Edit]:
    for node in script.all_nodes:
        if isinstance(node, _WRAPPERS):
            yield {node: _body(node.body)}
        if isinstance(node, cst.If) and isinstance(node.orelse, cst.Else):
            yield {node: _body(node.orelse.body)}


def _functions(script: Script) -> Iterator[Edit]:
    for function in script.nodes(cst.FunctionDef):
        call = m.SimpleStatementLine([m.Expr(m.Call(m.Name(function.name.value), args=[]))])
        calls = [line for line in script.nodes(cst.SimpleStatementLine) if m.matches(line, call)]
        if len(calls) == 1 and not m.findall(function, m.Return() | m.Yield()):
            yield {function: removed, calls[0]: _body(function.body)}


WRAPPERS = editing("blocks", _wrappers, one_by_one)
FUNCTIONS = editing("inline functions", _functions, one_by_one)
