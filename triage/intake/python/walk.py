"""Follows a script's syntax tree as far as its literals go. Nothing in it is executed."""

import ast
import contextlib
from collections.abc import Sequence

from triage.intake.python import literals as literals
from triage.intake.python.literals import Array, Call, Unknown
from triage.intake.python.snippets import parse

_MOST_NODES = 200_000


class OutOfBudget(Exception):
    """The script takes more steps to follow than we allow."""


def array_in(expression: str) -> Array | None:
    """The array that a Python expression builds from literals, if it builds one."""
    with contextlib.suppress(OutOfBudget, SyntaxError, ValueError, RecursionError, MemoryError):
        value = Walk().statements(parse(f"return {expression}").body)
        return value if isinstance(value, Array) else None
    return None


class Walk:
    """Follows assignments, loops over literal lists and the script's own functions."""

    def __init__(self) -> None:
        self._names: dict[str, object] = {}
        self._budget = _MOST_NODES

    def called(self, call: Call) -> None:
        """A hook for each call of something that the script does not define."""

    def bound(self, name: str, value: object) -> None:
        """A hook for each assignment to a name."""

    def statements(self, body: Sequence[ast.stmt]) -> object:
        """Follows the statements, and returns the value of the last `return` among them."""
        returned: object = Unknown()
        for node in body:
            match node:
                case (
                    ast.Assign(targets=[target, *_], value=value)
                    | ast.AnnAssign(target=target, value=ast.expr() as value)
                ):
                    self._bind(target, self._value(value))
                case ast.AugAssign(target=target, op=op, value=value):
                    self._bind(
                        target, literals.combined(op, self._value(target), self._value(value))
                    )
                case ast.Expr(value=value) | ast.Assert(test=value):
                    self._value(value)
                case ast.Return(value=ast.expr() as value):
                    returned = self._value(value)
                case ast.FunctionDef(name=name):
                    self._names[name] = node
                case ast.For(target=target, iter=items):
                    values = self._value(items)
                    for item in values if isinstance(values, list) else [Unknown()]:
                        self._bind(target, item)
                        self.statements(node.body)
                case ast.If(test=test) if "platform" in ast.dump(test):
                    # What only one system needs, such as its target triple, is not the bug.
                    returned = self.statements(node.orelse)
                case ast.If() | ast.With() | ast.Try():
                    returned = self.statements(node.body)
        return returned

    def _bind(self, target: ast.expr, value: object) -> None:
        self._spend()
        if isinstance(target, ast.Name):
            self._names[target.id] = value
            self.bound(target.id, value)
        elif isinstance(target, ast.Tuple | ast.List):
            values = value if isinstance(value, list) else []
            for index, element in enumerate(target.elts):
                self._bind(element, values[index] if index < len(values) else Unknown())
        elif isinstance(target, ast.Subscript):
            self._bind(target.value, Unknown())  # It is no longer the literal that it was.

    def _spend(self) -> None:
        self._budget -= 1
        if self._budget < 0:
            raise OutOfBudget

    def _value(self, node: ast.expr) -> object:
        self._spend()
        match node:
            case ast.Constant(value=value):
                return value.decode(errors="replace") if isinstance(value, bytes) else value
            case ast.Name(id=name):
                return self._names.get(name, Unknown(name))
            case ast.List(elts=elements) | ast.Tuple(elts=elements):
                return self._values(elements)
            case ast.JoinedStr(values=pieces):
                return literals.joined(self._values(pieces))
            case ast.FormattedValue(value=inner, format_spec=None):
                return self._value(inner)
            case ast.BinOp(left=left, op=op, right=right):
                return literals.combined(op, self._value(left), self._value(right))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                number = self._value(operand)
                return -number if isinstance(number, int | float) else Unknown()
            case ast.Call():
                return self._call(node)
        return self._member(node)

    def _member(self, node: ast.expr) -> object:
        parts = [self._value(n) for n in ast.iter_child_nodes(node) if isinstance(n, ast.expr)]
        if isinstance(node, ast.Dict) and all(isinstance(key, ast.Constant) for key in node.keys):
            return dict(zip(map(str, parts), parts[len(node.keys) :], strict=False))
        if isinstance(node, ast.Attribute):
            return literals.attribute(node.attr)
        is_keyed = isinstance(node, ast.Subscript) and isinstance(parts[1], str)
        return Unknown(str(parts[1]) if is_keyed else "")

    def _values(self, nodes: Sequence[ast.expr]) -> list[object]:
        values: list[object] = []
        for node in nodes:
            value = self._value(node.value if isinstance(node, ast.Starred) else node)
            values += (
                value if isinstance(node, ast.Starred) and isinstance(value, list) else [value]
            )
        return values if len(values) <= literals.MOST_ELEMENTS else [Unknown()]

    def _call(self, node: ast.Call) -> object:
        receiver: object = Unknown()
        if isinstance(node.func, ast.Attribute):
            receiver, callee = self._value(node.func.value), Unknown(node.func.attr)
        else:
            callee = self._value(node.func)  # type: ignore[assignment]
        keywords = self._keywords(node.keywords)
        name = callee.name if isinstance(callee, Unknown) else ""
        call = Call(name, receiver, self._values(node.args), keywords)
        if isinstance(callee, ast.FunctionDef):
            return self._enter(callee, call)
        if isinstance(receiver, list) and name in ("append", "extend") and call.arguments:
            added = call.arguments[0]
            if len(receiver) < literals.MOST_ELEMENTS:
                receiver += added if name == "extend" and isinstance(added, list) else [added]
        self.called(call)
        return literals.result_of(call)

    def _keywords(self, nodes: Sequence[ast.keyword]) -> dict[str, object]:
        keywords: dict[str, object] = {}
        for node in nodes:
            value = self._value(node.value)
            keywords |= (
                value if isinstance(value, dict) and not node.arg else {node.arg or "": value}
            )
        return keywords

    def _enter(self, function: ast.FunctionDef, call: Call) -> object:
        names = [parameter.arg for parameter in function.args.args]
        defaults = self._values(function.args.defaults)
        outer = self._names
        self._names = {
            **outer,
            function.name: Unknown(),
            **dict.fromkeys(names, Unknown()),
            **dict(zip(reversed(names), reversed(defaults), strict=False)),
            **dict(zip(names, call.arguments, strict=False)),
            **call.keywords,
        }
        try:
            return self.statements(function.body)
        finally:
            self._names = outer
