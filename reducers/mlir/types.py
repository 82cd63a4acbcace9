"""Reads and writes the text of types and string literals."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from reducers.brackets import end_of_group, split_list

CONTENT = r'(?:[^"\\\n]++|\\.)*+'
"""A pattern for what stands between the quotes."""
_ESCAPE = re.compile(rb"\\(?:([0-9A-Fa-f]{2})|(.))")
_NAMED = {b"n": b"\n", b"t": b"\t"}
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')
_BUILTIN = re.compile(r"(tensor|memref|vector)<((?:(?:\d+|\?)x)*)([^*].*)>")
_BINDING = re.compile(r"(![\w.]+\.tensor<\w+:tensor)<((?:(?:\d+|\?)x)*)([^*].*)>>")
_TORCH = re.compile(r"(!torch\.v?tensor)<\[([\d?,]*)\],(.*)>")
# Front ends match these by their defining op, so as arguments they make another program.
_COMPILE_TIME = re.compile(r"!torch\.(?!v?tensor)|!tosa\.shape|!shape\.")
SCALAR = re.compile(r"(?<![A-Za-wyz_])(?:complex<\w+>|(?:[su]?i\d+|b?f\d+(?:E\d\w+)?|tf32)\b)")


def unescaped(content: str) -> str:
    """The text that a literal with this content stands for."""

    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 16)]) if escape[1] else _NAMED.get(escape[2], escape[2])

    return _ESCAPE.sub(byte, content.encode(errors="replace")).decode(errors="replace")


def escaped(text: str) -> str:
    """The content of a literal for `text`, in ASCII."""
    data = text.encode(errors="replace")
    return _NEEDS_ESCAPE.sub(lambda found: b"\\%02X" % ord(found[0]), data).decode()


@dataclass(frozen=True)
class Shaped:
    """A ranked tensor, memref, vector or tensor binding. None is a dynamic dimension."""

    container: str
    dims: tuple[int | None, ...]
    element: str
    extras: tuple[str, ...] = ()

    def __str__(self) -> str:
        dims = ["?" if dim is None else str(dim) for dim in self.dims]
        if self.container.startswith("!torch"):
            return f"{self.container}<[{','.join(dims)}],{', '.join([self.element, *self.extras])}>"
        inside = ", ".join(["x".join([*dims, self.element]), *self.extras])
        return f"{self.container}<{inside}>" + ">" * self.container.count("<")

    def with_dims(self, dims: Sequence[int | None]) -> Self:
        return replace(self, dims=tuple(dims))

    @property
    def elements(self) -> int:
        """The number of elements. Dynamic and empty dimensions count as one."""
        return math.prod(dim or 1 for dim in self.dims)


@lru_cache(maxsize=1 << 14)
def shape_of(type_: str) -> Shaped | None:
    """The parts of any type that has dimensions, or None for another type."""
    match = _BUILTIN.fullmatch(type_) or _TORCH.fullmatch(type_) or _BINDING.fullmatch(type_)
    if not match or not (rest := split_list(match[3])):
        return None
    dims = tuple(None if dim == "?" else int(dim) for dim in re.findall(r"\d+|\?", match[2]))
    return Shaped(match[1], dims, rest[0], tuple(rest[1:]))


@lru_cache(maxsize=1 << 12)
def signature_of(function_type: str) -> tuple[list[str], list[str]]:
    """The types of the inputs and of the results in the text of a function type."""
    end = end_of_group(function_type, 0)
    results = function_type[end:].removeprefix(" -> ")
    outputs = split_list(results[1:-1]) if results.startswith("(") else [results]
    return split_list(function_type[1 : end - 1]), outputs


def shaped(type_: str) -> Shaped | None:
    """Like `shape_of`, but only for tensors and memrefs, which hold a program's data."""
    shape = shape_of(type_)
    return shape if shape and shape.container != "vector" and "<" not in shape.container else None


def dims_of(type_: str) -> tuple[int | None, ...]:
    """The dimensions of a shaped type, and none for any other type."""
    shape = shape_of(type_)
    return shape.dims if shape else ()


def can_be_argument(type_: str) -> bool:
    """Whether a value of this type may become a function's argument."""
    return not _COMPILE_TIME.match(type_)


def can_be_result(type_: str) -> bool:
    """Whether a function may return a value of this type. A binding is only ever passed in."""
    return can_be_argument(type_) and not _BINDING.fullmatch(type_)


def plainest(scalar: str) -> str:
    """The most common type of the same family: f32, i32 or i1."""
    if scalar == "i1":
        return scalar
    return "f32" if "f" in scalar else "i32"
