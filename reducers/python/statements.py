"""Passes that delete or unwrap statements, names in imports, and comments."""

from collections.abc import Iterator, Sequence
from typing import Any

import libcst as cst
import libcst.matchers as m

from reducers.model import one_by_one
from reducers.python.program import Change, Edit, ScriptProgram, editing, removed


def _outermost(script: ScriptProgram) -> Iterator[Edit]:
    """The last come first, since a definition can only go after its users."""
    return ({statement: removed} for statement in reversed(script.tree.body))


def _nested(script: ScriptProgram) -> Iterator[Edit]:
    for block in script.nodes(cst.IndentedBlock):
        yield from ({each: removed} for each in reversed(block.body))


def _clauses(script: ScriptProgram) -> Iterator[Edit]:
    for kind in (cst.Else, cst.Finally, cst.ExceptHandler, cst.Decorator):
        yield from ({clause: removed} for clause in script.nodes(kind))
    for line in script.nodes(cst.SimpleStatementLine):
        yield from ({each: removed} for each in line.body if len(line.body) > 1)


OUTERMOST = editing("statements", _outermost)
NESTED = editing("nested statements", _nested)
CLAUSES = editing("clauses and decorators", _clauses)


_WRAPPERS = (cst.If, cst.With, cst.For, cst.While, cst.Try)


def _body(block: Any) -> Change:
    statements = block.body if isinstance(block, cst.IndentedBlock) else []
    return lambda _: cst.FlattenSentinel(statements)


def _wrappers(script: ScriptProgram) -> Iterator[Edit]:
    for node in script.all_nodes:
        if isinstance(node, _WRAPPERS):
            yield {node: _body(node.body)}
        if isinstance(node, cst.If) and isinstance(node.orelse, cst.Else):
            yield {node: _body(node.orelse.body)}


def _functions(script: ScriptProgram) -> Iterator[Edit]:
    for function in script.nodes(cst.FunctionDef):
        call = m.SimpleStatementLine([m.Expr(m.Call(m.Name(function.name.value), args=[]))])
        calls = [line for line in script.nodes(cst.SimpleStatementLine) if m.matches(line, call)]
        if len(calls) == 1 and not m.findall(function, m.Return() | m.Yield()):
            yield {function: removed, calls[0]: _body(function.body)}


WRAPPERS = editing("blocks", _wrappers, one_by_one)
FUNCTIONS = editing("inline functions", _functions, one_by_one)


def _names(script: ScriptProgram) -> Iterator[Edit]:
    for node in script.all_nodes:
        if isinstance(node, cst.Import | cst.ImportFrom) and isinstance(node.names, Sequence):
            for gone in node.names if len(node.names) > 1 else ():
                yield _importing(node, [alias for alias in node.names if alias is not gone])


def _importing(statement: cst.CSTNode, aliases: Sequence[cst.ImportAlias]) -> Edit:
    names = [alias.with_changes(comma=cst.MaybeSentinel.DEFAULT) for alias in aliases]
    return {statement: lambda node: node.with_changes(names=names)}


NAMES = editing("imported names", _names, one_by_one)


def _comments(script: ScriptProgram) -> Iterator[Edit]:
    yield from ({line: removed} for line in script.nodes(cst.EmptyLine))
    for end in script.nodes(cst.TrailingWhitespace):
        if end.comment:
            yield {end: lambda _: cst.TrailingWhitespace()}


COMMENTS = editing("comments", _comments)
