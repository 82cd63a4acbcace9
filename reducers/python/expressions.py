"""Passes that replace an expression or an assignment by one of its operands."""

from collections.abc import Iterator, Sequence

import libcst as cst

from reducers.python.program import Edit, Script, editing, removed, walk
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


def _bindings(script: Script) -> Iterator[tuple[cst.CSTNode, cst.BaseExpression, list[cst.Name]]]:
    """Each statement that binds one name, with its value and the uses after it in its block."""
    blocks: list[cst.Module | cst.IndentedBlock] = [script.tree, *script.nodes(cst.IndentedBlock)]
    labels = {node.attr for node in script.nodes(cst.Attribute)}
    labels |= {node.keyword for node in script.nodes(cst.Arg) if node.keyword}
    for block in blocks:
        names = [[n for n in walk(each) if isinstance(n, cst.Name)] for each in block.body]
        for at, line in reversed(list(enumerate(block.body))):
            if bound := _bound_by(line):
                later = (name for each in names[at + 1 :] for name in each if name not in labels)
                yield line, bound[1], [name for name in later if name.value == bound[0]]


def _bound_by(line: cst.CSTNode) -> tuple[str, cst.BaseExpression] | None:
    match line:
        case cst.SimpleStatementLine(
            body=[
                cst.Assign(targets=[cst.AssignTarget(target=cst.Name(value=name))], value=value)
                | cst.AnnAssign(target=cst.Name(value=name), value=cst.BaseExpression() as value)
            ]
        ):
            return name, value
    return None


def _forwarding(line: cst.CSTNode, uses: Sequence[cst.Name], value: cst.BaseExpression) -> Edit:
    return {line: removed, **dict.fromkeys(uses, lambda _: parenthesized(value))}


def _bypasses(script: Script) -> Iterator[Edit]:
    for line, value, uses in _bindings(script):
        names = {each.value: each for each in operands(value) if isinstance(each, cst.Name)}
        yield from (_forwarding(line, uses, name) for name in names.values() if uses)


def _inlinings(script: Script) -> Iterator[Edit]:
    for line, value, uses in _bindings(script):
        if not uses:
            yield _without_name(line, value)
        elif len(uses) == 1 or isinstance(value, cst.Name | cst.BaseNumber):
            yield _forwarding(line, uses, value)


def _without_name(line: cst.CSTNode, value: cst.BaseExpression) -> Edit:
    return {line: lambda node: node.with_changes(body=[cst.Expr(value)])}


BYPASS = editing("bindings", _bypasses, one_by_one)
INLINE = editing("inline bindings", _inlinings, one_by_one)
