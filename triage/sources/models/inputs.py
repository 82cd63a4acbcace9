"""`--input` and `--seed`: a file for each argument, or how to make its values up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reducers.mlir.module import Module
from triage.core.call import Tensor
from triage.execution.runtime import values
from triage.execution.runtime.comparison import is_float
from triage.execution.runtime.entry import Entry, seeded_inputs
from triage.execution.runtime.values import Array, ValueType, type_of
from triage.system.errors import TriageError
from triage.system.files import opened
from triage.system.progress import counted

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_PART = re.compile(
    rf"(?P<shape>\d+(?:x\d+)*)|(?P<low>{_NUMBER})\.\.(?P<high>{_NUMBER})|seed=(?P<seed>\d{{1,18}})"
)
_HOW = "Give a .npy file, or any of a shape, a range and a seed, as in ids=1x128,0..999,seed=7."
_MOST_ELEMENTS = 1 << 30
_BATCH, _LENGTH, _SIDE = 1, 16, 224


@dataclass(frozen=True)
class _Wish:
    """What was said of one argument."""

    array: Array | None = None
    shape: tuple[int, ...] | None = None
    bounds: tuple[float, float] | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Arguments:
    """The arguments of a function, with the names and the examples that a model gives them."""

    module: Module
    entry: Entry
    names: Sequence[str] = ()
    examples: Sequence[Path] = ()

    @property
    def are_known_better(self) -> bool:
        """Whether the model tells more of its inputs than the IR's types do."""
        is_open = self.entry.is_dynamic or any(map(_is_mask, self.names))
        return bool(self.examples or (self.names and is_open))

    def chosen(
        self, given: Sequence[str], seed: int | None
    ) -> tuple[tuple[Tensor, ...], list[str]]:
        """A tensor for each argument, and a note on those that the user did not give."""
        types = [type_ for type_ in self.entry.arguments if type_]
        if len(types) < len(self.entry.arguments):
            raise TriageError(
                f"{self.entry.function.symbol} takes an argument that is no tensor of numbers.",
                "Give the run step with --run.",
            )
        wishes = self._wishes(given)
        uses_examples = seed is None and len(self.examples) == len(types)
        tensors, made_up, taken = [], [], []
        for at, type_ in enumerate(types):
            wish = wishes.get(at, _Wish())
            if at not in wishes and uses_examples:
                wish = _Wish(values.load_npy(self.examples[at])[0])
                taken.append(self._label(at))
            array = wish.array if wish.array is not None else self._seeded(at, types, wish, seed)
            self._check(at, type_, array.shape, is_float(array))
            tensors.append(type_.holding(array))
            made_up += [f"{self._label(at)} as {type_of(array)}"] if wish.array is None else []
        notes = [f"Seeded {', '.join(made_up)}; --input sets others."] if made_up else []
        notes += [f"The export's own example was used for {', '.join(taken)}."] if taken else []
        return tuple(tensors), notes

    def _label(self, position: int) -> str:
        return self.names[position] if position < len(self.names) else f"argument {position}"

    def _wishes(self, given: Sequence[str]) -> dict[int, _Wish]:
        count = len(self.entry.arguments)
        positions = {str(at): at for at in range(count)}
        positions |= {name: at for at, name in enumerate(self.names)}
        split = [(text, *text.partition("=")[::2]) for text in given]
        named = {positions[name]: rest for _, name, rest in split if rest and name in positions}
        unnamed = [text for text, name, rest in split if not (rest and name in positions)]
        wishes, left = (
            list(map(self._wish, unnamed)),
            [at for at in range(count) if at not in named],
        )
        if unnamed and len(unnamed) != len(left):
            listed = ", ".join(map(self._label, range(count)))
            raise TriageError(
                f"The program takes {counted(count, 'input')}{f' ({listed})' if listed else ''}, "
                f"and --input gives {len(given)}.",
                "Give one for each, in order, or name those that you give: --input NAME=FILE.npy.",
            )
        return dict(zip(left, wishes, strict=False)) | {k: self._wish(v) for k, v in named.items()}

    def _wish(self, text: str) -> _Wish:
        parts = [_PART.fullmatch(part.strip()) for part in text.split(",")]
        if not all(parts):
            name, _, rest = text.partition("=")
            if rest and not Path(text).exists():
                known = ", ".join(self.names or map(str, range(len(self.entry.arguments))))
                raise TriageError(f"No input is named {name!r}: there are {known}.", _HOW)
            return _Wish(_loaded(text.removeprefix("@")))
        wish = _Wish()
        for part in filter(None, parts):
            if part["shape"]:
                wish = replace(wish, shape=tuple(map(int, part["shape"].split("x"))))
            elif part["seed"]:
                wish = replace(wish, seed=int(part["seed"]))
            else:
                wish = replace(wish, bounds=(float(part["low"]), float(part["high"])))
        return wish

    def _seeded(self, at: int, types: Sequence[ValueType], wish: _Wish, seed: int | None) -> Array:
        type_, seed = types[at], (seed or 0) if wish.seed is None else wish.seed
        shape = wish.shape or _usual_shape(type_)
        self._check(at, type_, shape, False)
        if np.prod(shape, dtype=float) > _MOST_ELEMENTS:
            raise TriageError(f"{self._label(at)} would be too large.", "Give a smaller shape.")
        if wish.bounds:
            return _within(wish.bounds, type_, shape, np.random.default_rng([at, seed]))
        if _is_mask(self._label(at)) and type_.is_integer:
            return np.ones(shape, type_.dtype)
        # The others get no elements, and only keep this one's position.
        alone = [replace(each, dims=shape if i == at else (0,)) for i, each in enumerate(types)]
        # Odd seeds would also spread the values wider.
        return seeded_inputs(self.module, alone, 2 * seed, self.entry)[at]

    def _check(self, at: int, type_: ValueType, shape: Sequence[int], has_floats: bool) -> None:
        dims, fits = type_.dims or (), type_.takes(shape)
        if not fits or (has_floats and type_.is_integer):
            taken = "x".join([*("?" if dim is None else str(dim) for dim in dims), type_.element])
            given = "floats" if fits else f"the shape {'x'.join(map(str, shape)) or '()'}"
            raise TriageError(
                f"The program takes {self._label(at)} as {taken}, and --input gives it {given}.",
                "Check the order of the inputs, or name them: --input NAME=FILE.npy.",
            )


def _loaded(name: str) -> Array:
    with opened(name):
        try:
            array = values.load_npy(Path(name))[0]
        except (ValueError, EOFError) as error:
            raise TriageError(f"{name} is not a .npy file of numbers: {error}.", _HOW) from error
    if array.dtype.kind not in "biufc":
        raise TriageError(f"{name} holds {array.dtype}, not numbers.", "Save it as float32.")
    return array


def _is_mask(name: str) -> bool:
    """With nothing to attend to, a model's results mean nothing."""
    return "mask" in name.lower()


def _usual_shape(type_: ValueType) -> tuple[int, ...]:
    """A batch of one; and an image has sides that survive its poolings."""
    dims = type_.dims or ()
    other = _SIDE if len(dims) == 4 and 3 in (dims[1], dims[3]) else _LENGTH
    usual = [_BATCH if len(dims) > 1 else other, *[other] * len(dims)]
    return tuple(size if dim is None else dim for dim, size in zip(dims, usual, strict=False))


def _within(
    bounds: tuple[float, float], type_: ValueType, shape: Sequence[int], random: np.random.Generator
) -> Array:
    low, high = bounds
    try:
        if type_.is_integer:
            return random.integers(int(low), int(high), shape, type_.dtype, endpoint=True)
        return random.uniform(low, high, shape).astype(type_.dtype)
    except (ValueError, OverflowError, TypeError) as error:
        raise TriageError(
            f"{low:g}..{high:g} is no range of {type_.element}.", "Write it as LOW..HIGH."
        ) from error
