"""The values of a script's literal expressions, worked out from its syntax tree alone."""

import ast
import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

MOST_ELEMENTS = 20_000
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

    def __str__(self) -> str:
        is_float = "f" in self.type
        whole = (
            int(e) if not is_float or (abs(e) < 1e15 and e == int(e)) else e for e in self.elements
        )
        return f"{'x'.join([*map(str, self.shape), self.type])}={' '.join(map(str, whole))}"


@dataclass(frozen=True)
class Call:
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


def attribute(name: str) -> object:
    """The value of an attribute such as `np.inf`; Unknown unless it is a known constant."""
    return _CONSTANTS.get(name, Unknown(name))


def joined(pieces: Sequence[object]) -> object:
    """The value of an f-string with these pieces."""
    if not all(isinstance(piece, str | int | float) for piece in pieces):
        return Unknown()
    texts = list(map(str, pieces))
    return "".join(texts) if sum(map(len, texts)) < _LONGEST_TEXT else Unknown()


def result_of(call: Call) -> object:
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
    if call.name == "replace" and isinstance(subject, str):
        return _replaced(subject, call.arguments)
    if call.name == "lookup_function" and isinstance(subject, str):
        return Unknown(subject)
    try:
        array = _array(call, subject)
        # Formatting it shows that its elements suit its type.
        return array if array and str(array) else Unknown()
    except (TypeError, ValueError, IndexError, OverflowError, ZeroDivisionError):
        return Unknown()


def _replaced(text: str, arguments: Sequence[object]) -> object:
    match arguments:
        case [str(old), str(new)] if len(text) + text.count(old) * len(new) < _LONGEST_TEXT:
            return text.replace(old, new)
    return Unknown()


def _array(call: Call, subject: object) -> Array | None:
    named = [call.keywords.get("dtype"), *reversed(call.arguments), Unknown(call.name)]
    names = (value.name if isinstance(value, Unknown) else value for value in named)
    given = next(
        (_ELEMENT_TYPES[n] for n in names if isinstance(n, str) and n in _ELEMENT_TYPES), ""
    )
    if call.name == "asdevicearray":
        subject = call.arguments[1]
    if call.name in ("array", "asarray", "asdevicearray", "astype", *_ELEMENT_TYPES):
        array = as_array(subject)
    elif call.name == "tensor":  # PyTorch's default is single precision.
        array = as_array(subject)
        array = replace(array, type=array.type.replace("f64", "f32"))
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
    return replace(array, type=given or array.type)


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
    return Array(
        (len(rows), *first.shape), tuple(e for r in rows for e in r.elements), element_type
    )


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


def size_of(array: Array) -> int:
    """The number of elements. Raises ValueError for an array too big to spell out."""
    if math.prod(array.shape) > MOST_ELEMENTS:
        raise ValueError("too many elements")
    return math.prod(array.shape)
