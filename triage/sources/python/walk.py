"""Follows a script's syntax tree as far as its literals go. Nothing in it is executed."""

import ast
import contextlib
import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from triage.sources.scripts.workspace import parse

MOST_ELEMENTS = 20_000
_MOST_NODES = 200_000
_LONGEST_TEXT = 1 << 20
_ELEMENT_TYPES = {"bool": "i1", "bool_": "i1", "bfloat16": "bf16", "float": "f64", "int": "i64"}
_ELEMENT_TYPES |= {f"float{bits}": f"f{bits}" for bits in (16, 32, 64)}
_ELEMENT_TYPES |= {f"{u}int{bits}": f"i{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)}
_CONSTANTS = {"inf": math.inf, "nan": math.nan, "pi": math.pi}
_PASS_THROUGH = ("encode", "copy", "ascontiguousarray", "list", "tuple", "Path", "str", "numpy")


@dataclass(frozen=True)
class Unknown:
    """Something that only running would tell. `name` is its last attribute or key."""

    name: str = ""


@dataclass(frozen=True)
class Array:
    """A literal array. If it has a single element, that fills the whole shape."""

    shape: tuple[int, ...]
    elements: tuple[float, ...]
    type: str

    @property
    def numbers(self) -> list[str]:
        is_float = "f" in self.type
        return [str(e if is_float and (e % 1 or abs(e) >= 1e15) else int(e)) for e in self.elements]

    def __str__(self) -> str:
        return f"{'x'.join([*map(str, self.shape), self.type])}={' '.join(self.numbers)}"


@dataclass(frozen=True)
class PythonCall:
    """A call in a script, with its arguments evaluated. `receiver` stands before the dot."""

    name: str
    receiver: object
    arguments: Sequence[object]
    keywords: Mapping[str, object]


def combined(operator: ast.operator, left: object, right: object) -> object:
    """The value of `left + right` or `left * right`; Unknown for anything else."""
    if isinstance(operator, ast.Add):
        if isinstance(left, str) and isinstance(right, str) and len(left + right) < _LONGEST_TEXT:
            return left + right
        if isinstance(left, list) and isinstance(right, list) and len(left + right) < MOST_ELEMENTS:
            return left + right
    if isinstance(operator, ast.Mult) and isinstance(right, int | float):
        if isinstance(left, Array) and ("f" in left.type or isinstance(right, int)):
            return replace(left, elements=tuple(float(e) * right for e in left.elements))
        if isinstance(left, list) and isinstance(right, int) and len(left) * right < MOST_ELEMENTS:
            return left * right
    return Unknown()


def joined(pieces: Sequence[object]) -> object:
    """The value of an f-string with these pieces."""
    if not all(isinstance(piece, str | int | float) for piece in pieces):
        return Unknown()
    texts = list(map(str, pieces))
    return "".join(texts) if sum(map(len, texts)) < _LONGEST_TEXT else Unknown()


def result_of(call: PythonCall) -> object:
    """The value of a call that only builds an array or tidies a string."""
    subject = call.receiver
    if isinstance(subject, Unknown) and call.arguments:
        subject = call.arguments[0]
    if call.name in _PASS_THROUGH:
        return subject
    if isinstance(subject, str) and call.name in ("dedent", "strip", "lstrip", "split"):
        return subject.split() if call.name == "split" else textwrap.dedent(subject)
    if call.name == "dict" and not call.arguments:
        return dict(call.keywords)
    match call.name, subject, call.arguments:
        case "replace", str(text), [str(old), str(new)]:
            is_short = len(text) + text.count(old) * len(new) < _LONGEST_TEXT
            return text.replace(old, new) if is_short else Unknown()
        case "lookup_function", str(name), _:
            return Unknown(name)
    try:
        array = _array(call, subject)
        # Formatting it shows that its elements suit its type.
        return array if array and str(array) else Unknown()
    except (TypeError, ValueError, IndexError, OverflowError, ZeroDivisionError):
        return Unknown()


def _array(call: PythonCall, subject: object) -> Array | None:
    named = [call.keywords.get("dtype"), *reversed(call.arguments), Unknown(call.name)]
    names = (value.name if isinstance(value, Unknown) else value for value in named)
    given = next(filter(None, (_ELEMENT_TYPES.get(n) for n in names if isinstance(n, str))), "")
    if call.name == "asdevicearray":
        subject = call.arguments[1]
    if call.name in ("array", "asarray", "asdevicearray", "astype", "tensor", *_ELEMENT_TYPES):
        array = as_array(subject)
    elif call.name in ("ones", "zeros", "full"):
        fill = call.arguments[1] if call.name == "full" else float(call.name == "ones")
        array = replace(as_array(fill), shape=_integers(subject))
    elif call.name == "arange":
        span = range(*_integers([a for a in call.arguments if isinstance(a, int | float)]))
        array = as_array(list(span[: MOST_ELEMENTS + 1]))
    elif call.name == "reshape" and isinstance(subject, Array):
        sizes = [value for value in call.arguments if value is not subject]
        array = _reshaped(subject, _integers(sizes[0] if len(sizes) == 1 else sizes))
    else:
        return None
    # PyTorch's default is single precision.
    usual = array.type.replace("f64", "f32") if call.name == "tensor" else array.type
    return replace(array, type=given or usual)


def as_array(value: object, depth: int = 0) -> Array:
    """Converts a number or nested lists to an array.

    Raises ValueError unless `value` is a number or a regular nest of lists.
    """
    if isinstance(value, Array):
        return value
    if isinstance(value, int | float):
        return Array((), (value,), {bool: "i1", int: "i64"}.get(type(value), "f64"))
    if not isinstance(value, list) or not value or depth > 8:
        raise ValueError(value)
    first = as_array(value[0], depth + 1)
    if len(value) * math.prod(first.shape) > MOST_ELEMENTS:
        raise ValueError("too many elements")
    rows = [first, *(as_array(row, depth + 1) for row in value[1:])]
    if any(r.shape != first.shape or len(r.elements) != math.prod(r.shape) for r in rows):
        raise ValueError("ragged")
    element_type = "f64" if any(row.type == "f64" for row in rows) else first.type
    elements = tuple(element for row in rows for element in row.elements)
    return Array((len(rows), *first.shape), elements, element_type)


def _integers(value: object) -> tuple[int, ...]:
    values = value if isinstance(value, list) else [value]
    sizes = tuple(size for size in values if isinstance(size, int))
    if len(sizes) < len(values):
        raise ValueError("not a shape")
    return sizes


def _reshaped(array: Array, shape: tuple[int, ...]) -> Array:
    count = math.prod(array.shape)
    shape = tuple(count // -math.prod(shape) if size == -1 else size for size in shape)
    if math.prod(shape) != count:
        raise ValueError("another size")
    return replace(array, shape=shape)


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

    def called(self, call: PythonCall) -> None:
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
                    self._bind(target, combined(op, self._value(target), self._value(value)))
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
                return joined(self._values(pieces))
            case ast.FormattedValue(value=inner, format_spec=None):
                return self._value(inner)
            case ast.BinOp(left=left, op=op, right=right):
                return combined(op, self._value(left), self._value(right))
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
            return _CONSTANTS.get(node.attr, Unknown(node.attr))
        is_keyed = isinstance(node, ast.Subscript) and isinstance(parts[1], str)
        return Unknown(str(parts[1]) if is_keyed else "")

    def _values(self, nodes: Sequence[ast.expr]) -> list[object]:
        values: list[object] = []
        for node in nodes:
            value = self._value(node.value if isinstance(node, ast.Starred) else node)
            is_starred = isinstance(node, ast.Starred)
            values += value if is_starred and isinstance(value, list) else [value]
        return values if len(values) <= MOST_ELEMENTS else [Unknown()]

    def _call(self, node: ast.Call) -> object:
        receiver: object = Unknown()
        if isinstance(node.func, ast.Attribute):
            receiver, callee = self._value(node.func.value), Unknown(node.func.attr)
        else:
            callee = self._value(node.func)  # type: ignore[assignment]
        keywords = self._keywords(node.keywords)
        name = callee.name if isinstance(callee, Unknown) else ""
        call = PythonCall(name, receiver, self._values(node.args), keywords)
        if isinstance(callee, ast.FunctionDef):
            return self._enter(callee, call)
        if isinstance(receiver, list) and name in ("append", "extend") and call.arguments:
            added = call.arguments[0]
            if len(receiver) < MOST_ELEMENTS:
                receiver += added if name == "extend" and isinstance(added, list) else [added]
        self.called(call)
        return result_of(call)

    def _keywords(self, nodes: Sequence[ast.keyword]) -> dict[str, object]:
        keywords: dict[str, object] = {}
        for node in nodes:
            value = self._value(node.value)
            name = node.arg or ""
            keywords |= value if isinstance(value, dict) and not name else {name: value}
        return keywords

    def _enter(self, function: ast.FunctionDef, call: PythonCall) -> object:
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
