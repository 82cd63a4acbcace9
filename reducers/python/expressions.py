"""Puts an operand in the place of its expression."""

from collections.abc import Iterator

import libcst as cst

from reducers.python.program import Edit, Script, editing
from reducers.search import one_by_one

_LOOSELY_BOUND = (
    cst.BinaryOperation,
    cst.BooleanOperation,
    cst.UnaryOperation,
    cst.Comparison,
    cst.IfExp,
    cst.Lambda,
    cst.Tuple,
)


def operands(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    """What could stand for `node`. In TVMScript a call's operands may come as a tuple."""
    if isinstance(node, cst.BinaryOperation | cst.BooleanOperation):
        return [node.left, node.right]
    if isinstance(node, cst.IfExp):
        return [node.body, node.orelse]
    if isinstance(node, cst.UnaryOperation):
        return [node.expression]
    if not isinstance(node, cst.Call):
        return []
    found: list[cst.BaseExpression] = []
    if isinstance(node.func, cst.Attribute) and isinstance(node.func.value, cst.Call):
        found.append(node.func.value)
    for value in (arg.value for arg in node.args if not arg.keyword and not arg.star):
        items = [each.value for each in value.elements] if isinstance(value, cst.Tuple) else [value]
        found += [each for each in items if not isinstance(each, cst.BaseString | cst.BaseNumber)]
    return found


def parenthesized(node: cst.BaseExpression) -> cst.BaseExpression:
    """`node`, in parentheses if it needs them to mean the same wherever it is put."""
    if isinstance(node, _LOOSELY_BOUND) and not node.lpar:
        return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])
    return node


def _hoisting(node: cst.BaseExpression, operand: cst.BaseExpression) -> Edit:
    return {node: lambda _: parenthesized(operand)}


def _operands(script: Script) -> Iterator[Edit]:
    for node in script.all_nodes:
        if isinstance(node, cst.BaseExpression):
            yield from (_hoisting(node, operand) for operand in operands(node))


OPERANDS = editing("expressions", _operands, one_by_one)
