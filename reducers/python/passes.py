"""The passes for a Python script, and their order."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import libcst as cst
import libcst.matchers as m

from reducers.model import Pass, Schedule, one_by_one
from reducers.python.program import Change, Edit, ScriptProgram, editing, removed, walk

_WRAPPERS = (cst.If, cst.With, cst.For, cst.While, cst.Try)
_OPERATIONS = (cst.BinaryOperation, cst.BooleanOperation, cst.UnaryOperation, cst.Comparison)
_LOOSELY_BOUND = (*_OPERATIONS, cst.IfExp, cst.Lambda, cst.Tuple)
_STRINGS = (ast.Constant, ast.JoinedStr)
_Binding = tuple[cst.CSTNode, cst.BaseExpression, list[cst.Name]]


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


def _operands(script: ScriptProgram) -> Iterator[Edit]:
    for node in script.all_nodes:
        if isinstance(node, cst.BaseExpression):
            yield from (_hoisting(node, operand) for operand in operands(node))


OPERANDS = editing("expressions", _operands, one_by_one)


def _bindings(script: ScriptProgram) -> Iterator[_Binding]:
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


def _bypasses(script: ScriptProgram) -> Iterator[Edit]:
    for line, value, uses in _bindings(script):
        names = {each.value: each for each in operands(value) if isinstance(each, cst.Name)}
        yield from (_forwarding(line, uses, name) for name in names.values() if uses)


def _inlinings(script: ScriptProgram) -> Iterator[Edit]:
    for line, value, uses in _bindings(script):
        if not uses:
            yield _without_name(line, value)
        elif len(uses) == 1 or isinstance(value, cst.Name | cst.BaseNumber):
            yield _forwarding(line, uses, value)


def _without_name(line: cst.CSTNode, value: cst.BaseExpression) -> Edit:
    return {line: lambda node: node.with_changes(body=[cst.Expr(value)])}


BYPASS = editing("bindings", _bypasses, one_by_one)
INLINE = editing("inline bindings", _inlinings, one_by_one)


def _arguments(script: ScriptProgram) -> Iterator[Edit]:
    """Not one before another that goes by position: that would take its meaning."""
    for call in script.nodes(cst.Call):
        positional = [arg for arg in call.args if not arg.keyword]
        yield from ({arg: removed} for arg in call.args if arg not in positional[:-1])


def _parameters(script: ScriptProgram) -> Iterator[Edit]:
    for function in script.nodes(cst.FunctionDef):
        name = m.Name(function.name.value)
        callee = m.Call(name | m.Attribute(attr=name))
        calls = [call for call in script.nodes(cst.Call) if m.matches(call, callee)]
        listed = [each for each in function.params.params if each.name.value not in ("self", "cls")]
        for position, parameter in enumerate(listed):
            filling = (arg for call in calls for arg in _filling(call, position, parameter))
            yield dict.fromkeys([parameter, *filling], removed)


def _filling(call: cst.Call, position: int, parameter: cst.Param) -> Iterator[cst.Arg]:
    for at, arg in enumerate(call.args):
        if arg.keyword.value == parameter.name.value if arg.keyword else at == position:
            yield arg


def _annotations(script: ScriptProgram) -> Iterator[Edit]:
    for function in script.nodes(cst.FunctionDef):
        if function.returns:
            yield {function: lambda node: node.with_changes(returns=None)}
    for parameter in script.nodes(cst.Param):
        if parameter.annotation:
            yield {parameter: lambda node: node.with_changes(annotation=None)}
    for binding in script.nodes(cst.AnnAssign):
        if binding.value:
            yield {binding: lambda node: cst.Assign([cst.AssignTarget(node.target)], node.value)}


ARGUMENTS = editing("arguments", _arguments, one_by_one)
PARAMETERS = editing("parameters", _parameters, one_by_one)
ANNOTATIONS = editing("annotations", _annotations)


def _elements(script: ScriptProgram) -> Iterator[Edit]:
    for kind in (cst.BaseDictElement, cst.BaseElement):
        yield from ({element: removed} for element in reversed(script.nodes(kind)))


def _ranks(script: ScriptProgram) -> Iterator[Edit]:
    """Shapes of one rank lose an axis together, since ops make them agree."""
    by_rank = defaultdict(list)
    for shape in script.nodes(cst.Tuple):
        if all(isinstance(each.value, cst.Integer) for each in shape.elements):
            by_rank[len(shape.elements)].append(shape)
    for rank, shapes in by_rank.items():
        for axis in range(rank if rank > 1 and len(shapes) > 1 else 0):
            yield {shape.elements[axis]: removed for shape in shapes}


def _sizes(script: ScriptProgram) -> Iterator[Edit]:
    """Equal numbers change together, for the same reason."""
    by_value = defaultdict(list)
    for number in script.nodes(cst.Integer):
        by_value[number.evaluated_value].append(number)
    for value, numbers in sorted(by_value.items(), reverse=True):
        for smaller in sorted({1, 2, value // 2}):
            if 0 < smaller < value:
                yield _setting(numbers, smaller)


def _setting(numbers: Sequence[cst.Integer], value: int) -> Edit:
    return dict.fromkeys(numbers, lambda node: node.with_changes(value=str(value)))


def _string_lines(script: ScriptProgram) -> list[int]:
    """The lines that lie wholly inside a string."""
    strings = (node for node in ast.walk(script.syntax) if isinstance(node, _STRINGS))
    spans = (range(node.lineno, (node.end_lineno or 0) - 1) for node in strings)
    return sorted({line for span in spans for line in span})


def _without_lines(script: ScriptProgram, lines: Sequence[int]) -> ScriptProgram | None:
    gone = set(lines)
    kept = (line for at, line in enumerate(script.text.split("\n")) if at not in gone)
    return script.rewritten("\n".join(kept))


ELEMENTS = editing("attributes and items", _elements)
RANKS = editing("ranks", _ranks, one_by_one)
SIZES = editing("sizes", _sizes, one_by_one)
STRING_LINES = Pass("lines of strings", _string_lines, _without_lines)


def _without_files(script: ScriptProgram, names: Sequence[str]) -> ScriptProgram:
    gone = set(names)
    return replace(script, files=tuple(name for name in script.files if name not in gone))


FILES = Pass("files", lambda script: script.files, _without_files)

# The passes that remove the most for a run come first.
SCHEDULE = Schedule(
    opening=[COMMENTS],
    tiers=[
        [OUTERMOST, NESTED],
        [BYPASS, WRAPPERS, FUNCTIONS, CLAUSES, NAMES],
        [PARAMETERS, ANNOTATIONS, OPERANDS, STRING_LINES],
        [RANKS, ELEMENTS, ARGUMENTS, SIZES],
        [INLINE, COMMENTS, FILES],
    ],
)
