"""Chooses sizes for the open dimensions of a model's inputs, within what the model declares."""

import ast
import itertools
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from operator import add, floordiv, mod, mul, sub, truediv
from typing import Any

from triage.execution.runtime.values import ValueType

Shape = tuple[int, ...]

_LENGTH, _SIDE, _CHANNELS, _MOST_SIZE = 16, 224, 3, 1 << 31
_OTHER_SIZES = ((3, 7, 9), (2, 67, 67), (1, 1, 1), (7, 7, 7))
"""For a batch, for the first input's other dimensions, and for the rest. Two dimensions may have
to be equal though their names differ."""
_DECODING_STEP = (1, 1, 9)
_MOST_GUESSES, _LONGEST_EXPRESSION = 20_000, 200
_OPERATORS = {"Add": add, "Sub": sub, "Mult": mul, "Div": truediv, "FloorDiv": floordiv, "Mod": mod}
_FUNCTIONS: dict[str, Callable[..., Any]]
_FUNCTIONS = {"floor": math.floor, "ceil": math.ceil, "ceiling": math.ceil, "max": max, "min": min}


@dataclass(frozen=True)
class InputDimensions:
    """`declared` has each input's dimensions as the model spells them, such as `2*frames`."""

    types: Sequence[ValueType]
    declared: Sequence[Sequence[str]] = ()
    ranges: Mapping[str, Sequence[int]] | None = None

    def conflict(self, given: Mapping[int, Shape]) -> tuple[str, int, int] | None:
        """A name that these shapes give two sizes, with the positions of the two inputs."""
        first: dict[str, tuple[int, int]] = {}
        for at, axis, dim in self._open:
            if at in given and self._names(dim) == [dim]:
                other, size = first.setdefault(dim, (at, given[at][axis]))
                if size != given[at][axis]:
                    return dim, other, at
        return None

    def choices(
        self, given: Mapping[int, Shape], examples: Sequence[Shape], nearby: Sequence[Shape]
    ) -> Iterator[list[Shape]]:
        """A shape for each input, the likeliest first. `nearby` is as `nearby_sizes` gives it."""
        # A batch of 1 beside another leading dimension would be broadcast, which IREE never does.
        batch = 1 + (len({dim for _, axis, dim in self._open if not axis}) > 1)
        yield self._solved([given, dict(enumerate(examples))], batch, self._usual)
        count = len(self.types)
        has_cache = any("+" in dim and len(self._names(dim)) > 1 for _, _, dim in self._open)
        triples = [_DECODING_STEP] * has_cache + list(_OTHER_SIZES)
        others = [(each, [first, *[rest] * count]) for each, first, rest in triples]
        others += [(batch, [2 * max(s, default=1) for s in examples])] if examples else []
        for each, sizes in (*others, *((batch, list(sizes)) for sizes in nearby)):
            yield self._solved([given], each, sizes)

    def _solved(
        self, known: Sequence[Mapping[int, Shape]], batch: int, others: Sequence[int]
    ) -> list[Shape]:
        """The shapes that follow from the `known` ones. `others` has a size for each input."""
        sizes: dict[str, int] = {}

        def guesses(name: str, wanted: int | None) -> list[int]:
            low, high = (self.ranges or {}).get(name, (1, _MOST_SIZE))
            at = next(at for at, _, dim in self._open if name in self._names(dim))
            usual = batch if name in self._batches else others[at]
            usual = min(max(_CHANNELS if "channel" in name.lower() else usual, low, 1), high)
            multiples = ((wanted or usual) * times for times in range(1, 33))
            every = (usual, *multiples, *range(1, min(wanted or usual, 4096) + 64))
            return [size for size in every if low <= size <= high]

        def bind(dim: str, wanted: int | None) -> None:
            free = [name for name in self._names(dim) if name not in sizes]
            if free == [dim] and wanted is not None:
                sizes[dim] = wanted
                return
            tries = itertools.product(*(guesses(name, wanted) for name in free))
            for guess in itertools.islice(tries, _MOST_GUESSES):
                found = _size(dim, sizes | dict(zip(free, guess, strict=True)))
                if found == wanted or (wanted is None and found > 0):
                    sizes.update(zip(free, guess, strict=True))
                    return

        plain_first = sorted(self._open, key=lambda each: self._names(each[2]) != [each[2]])
        for shapes, (at, axis, dim) in itertools.product(known, plain_first):
            if at in shapes:
                bind(dim, shapes[at][axis])
        for _, _, dim in reversed(plain_first):
            bind(dim, None)
        found = {(at, axis): max(_size(dim, sizes), 1) for at, axis, dim in self._open}
        return [
            known[0].get(at)
            or tuple(found.get((at, axis), n or 0) for axis, n in enumerate(type_.dims or ()))
            for at, type_ in enumerate(self.types)
        ]

    @cached_property
    def _open(self) -> list[tuple[int, int, str]]:
        """The input, the axis and the spelling of each open dimension."""
        spelled = {(at, axis): d for at, s in enumerate(self.declared) for axis, d in enumerate(s)}
        named = {k: d for k, d in spelled.items() if re.search(r"[^\W\d]", d) and d != "None"}
        # Exporters of language models leave this sum unsaid.
        if {"past_sequence_length", "sequence_length"} <= set(named.values()):
            total = {"total_sequence_length": "past_sequence_length + sequence_length"}
            named = {place: total.get(dim, dim) for place, dim in named.items()}
        return [
            (at, axis, named.get((at, axis), f"_{at}_{axis}"))
            for at, type_ in enumerate(self.types)
            for axis, size in enumerate(type_.dims or ())
            if size is None
        ]

    @cached_property
    def _batches(self) -> set[str]:
        """The names that only ever lead a shape of several dimensions."""
        inner = (d for at, axis, d in self._open if axis or len(self.types[at].dims or ()) == 1)
        return {dim for _, _, dim in self._open}.difference(*map(self._names, inner))

    @cached_property
    def _usual(self) -> list[int]:
        """An image has sides that survive its poolings."""
        images = {at for at, _, dim in self._open if re.search("height|width", dim.lower())}
        return [
            _SIDE if len(dims) == 4 and (at in images or _CHANNELS in dims[1::2]) else _LENGTH
            for at, dims in enumerate(type_.dims or () for type_ in self.types)
        ]

    def _names(self, dim: str) -> list[str]:
        """The names in an expression. What is none, such as `batch-size`, is one name itself."""
        names = list(dict.fromkeys(re.findall(r"\b[^\W\d]\w*\b(?!\()", dim)))
        is_size = _size(dim, dict.fromkeys(names, 1024)) > 0
        is_difference = " - " in dim and _parsed(dim) and any(d in names for *_, d in self._open)
        return names if is_size or is_difference else [dim]


@cache
def _parsed(dim: str) -> ast.expr | None:
    try:
        return ast.parse(dim.strip(), mode="eval").body if len(dim) < _LONGEST_EXPRESSION else None
    except (SyntaxError, ValueError):
        return None


def _size(dim: str, sizes: Mapping[str, int]) -> int:
    """The dimension's size, or 0 if it has none."""

    def value(node: ast.expr | None) -> Any:
        match node:
            case ast.Name(name):
                return sizes[name]
            case ast.Constant(int() | float() as number):
                return number
            case ast.BinOp(left, op, right):
                return _OPERATORS[type(op).__name__](value(left), value(right))
            case ast.Call(ast.Name(name), operands):
                return _FUNCTIONS[name.lower()](*map(value, operands))
        raise TypeError

    try:
        return sizes[dim] if dim in sizes else int(value(_parsed(dim)))
    except (KeyError, TypeError, ValueError, ArithmeticError):
        return 0
