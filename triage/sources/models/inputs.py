"""`--input` and `--seed`: a file for each argument, or how to make its values up."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from reducers.mlir.ir import Module
from triage.core.case import Tensor
from triage.execution.runtime import values
from triage.execution.runtime.comparison import is_float
from triage.execution.runtime.entry import EntryPoint, nearby_sizes, seeded_inputs
from triage.execution.runtime.values import Array, ValueType
from triage.sources.models.dimensions import InputDimensions, Shape
from triage.sources.models.importing import Imported
from triage.system.errors import TriageError
from triage.system.files import opened
from triage.system.progress import counted

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_PART = re.compile(
    rf"(?P<shape>\d+(?:x\d+)*)|(?P<low>{_NUMBER})\.\.(?P<high>{_NUMBER})|seed=(?P<seed>\d{{1,18}})"
)
_HOW = "Give a .npy file, or any of a shape, a range and a seed, as in ids=1x128,0..999,seed=7."
_MOST_ELEMENTS = 1 << 30
_MOST_GROWTH, _FEW_ELEMENTS = 4, 1 << 16
_Examples = Mapping[int, Array]


@dataclass(frozen=True)
class _Wish:
    """What was said of one argument."""

    array: Array | None = None
    shape: tuple[int, ...] | None = None
    bounds: tuple[float, float] | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Arguments:
    """The arguments of a function, with what a model says of them."""

    module: Module
    entry: EntryPoint
    model: Imported

    @property
    def are_known_better(self) -> bool:
        """Whether the model tells more of its inputs than the IR's types do."""
        is_open = self.entry.is_dynamic or any(map(_is_mask, self.model.inputs))
        return bool(self.model.examples or (self.model.inputs and is_open))

    def chosen(
        self, given: Sequence[str], seed: int | None
    ) -> tuple[list[tuple[Tensor, ...]], list[str]]:
        """Sets of inputs at several sizes, and a note on those of the first that were not given."""
        if len(types := self.entry.types) < len(self.entry.arguments):
            raise TriageError(
                f"{self.entry.function.symbol} takes an argument that is no tensor of numbers.",
                "Give the run step with --run.",
            )
        wishes, declared = self._wishes(given), list(self.model.inputs.values())
        dimensions = InputDimensions(types, declared, self.model.ranges)
        for at, wish in wishes.items():
            self._check(at, types[at], wish)
        fixed = {at: wish.shape for at, wish in wishes.items() if wish.shape is not None}
        if conflict := dimensions.conflict(fixed):
            name, *places = conflict
            both = (f"{self._label(at)} as {'x'.join(map(str, fixed[at]))}" for at in places)
            raise TriageError(
                f"The dimension {name} has one size, and --input gives {' and '.join(both)}.",
                "Give them the same size there.",
            )
        has_examples = len(self.model.examples) == len(types)
        examples = [values.load_npy(path)[0] for path in self.model.examples if has_examples]
        nearby, shapes = nearby_sizes(self.entry.function), [each.shape for each in examples]
        first, *others = dict.fromkeys(map(tuple, dimensions.choices(fixed, shapes, nearby)))
        if large := [at for at, shape in enumerate(first) if math.prod(shape) > _MOST_ELEMENTS]:
            name = self._label(large[0])
            raise TriageError(f"{name} would be too large.", "Give a smaller shape.")
        most = max(_MOST_GROWTH * sum(map(math.prod, first)), _FEW_ELEMENTS)
        choices = [first, *(each for each in others if sum(map(math.prod, each)) <= most)]
        usable = {at: e for at, e in enumerate(examples) if seed is None and at not in wishes}
        sets = [self._inputs(each, wishes, usable, seed or 0) for each in choices]
        taken = [at for at, example in usable.items() if example.shape == first[at]]
        made_up = ", ".join(
            f"{self._label(at)} as {tensor}"
            for at, tensor in enumerate(sets[0])
            if at not in taken and wishes.get(at, _Wish()).array is None
        )
        notes = [f"Seeded {made_up}; --input sets others."] if made_up else []
        if taken:
            used = ", ".join(map(self._label, taken))
            notes.append(f"The export's own example was used for {used}.")
        return sets, notes

    def _inputs(
        self, shapes: Sequence[Shape], wishes: dict[int, _Wish], examples: _Examples, seed: int
    ) -> tuple[Tensor, ...]:
        types = self.entry.types
        # Odd seeds would also spread the values wider.
        seeded = cache(lambda n: seeded_inputs(self.module, types, 2 * n, self.entry, shapes))

        def array(at: int, type_: ValueType, shape: Shape) -> Array:
            wish, example = wishes.get(at, _Wish()), examples.get(at)
            own = seed if wish.seed is None else wish.seed
            if wish.array is not None:
                return wish.array
            if wish.bounds:
                return _within(*wish.bounds, type_, shape, [at, own])
            if example is not None and example.shape == shape:
                return example
            if example is not None and example.size and type_.is_integer:  # It has valid indices.
                places = map(np.mod, map(np.arange, shape), example.shape)
                return example[np.ix_(*places)]
            if _is_mask(self._label(at)) and type_.is_integer:
                return np.ones(shape, type_.dtype)
            return seeded(own)[at]

        return tuple(t.holding(array(at, t, shapes[at])) for at, t in enumerate(types))

    def _label(self, position: int) -> str:
        return dict(enumerate(self.model.inputs)).get(position, f"argument {position}")

    def _wishes(self, given: Sequence[str]) -> dict[int, _Wish]:
        count = len(self.entry.arguments)
        positions = {str(at): at for at in range(count)}
        positions |= {name: at for at, name in enumerate(self.model.inputs)}
        split = [(text, *text.partition("=")[::2]) for text in given]
        named = {positions[name]: rest for _, name, rest in split if rest and name in positions}
        unnamed = [text for text, name, rest in split if not (rest and name in positions)]
        wishes = list(map(self._wish, unnamed))
        left = [at for at in range(count) if at not in named]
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
                known = ", ".join(self.model.inputs or map(str, range(len(self.entry.arguments))))
                raise TriageError(f"No input is named {name!r}: there are {known}.", _HOW)
            array = _loaded(text.removeprefix("@"))
            return _Wish(array, array.shape)
        wish = _Wish()
        for part in filter(None, parts):
            if part["shape"]:
                wish = replace(wish, shape=tuple(map(int, part["shape"].split("x"))))
            elif part["seed"]:
                wish = replace(wish, seed=int(part["seed"]))
            else:
                wish = replace(wish, bounds=(float(part["low"]), float(part["high"])))
        return wish

    def _check(self, at: int, type_: ValueType, wish: _Wish) -> None:
        step = "Check the order of the inputs, or name them: --input NAME=FILE.npy."
        numbers = np.array(wish.bounds or ()) if wish.array is None else wish.array
        if wish.shape is not None and not type_.takes(wish.shape):
            given = f"the shape {'x'.join(map(str, wish.shape)) or '()'}"
        elif wish.array is not None and is_float(wish.array) and type_.is_integer:
            given = "floats"
        elif lost := type_.cannot_hold(numbers):
            given, step = lost, f"Give values that {type_.element} can hold."
        else:
            return
        dims = ("?" if dim is None else str(dim) for dim in type_.dims or ())
        raise TriageError(
            f"The program takes {self._label(at)} as {'x'.join([*dims, type_.element])}, "
            f"and --input gives it {given}.",
            step,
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


def _within(low: float, high: float, type_: ValueType, shape: Shape, seed: list[int]) -> Array:
    random = np.random.default_rng(seed)
    try:
        if type_.is_integer:
            return random.integers(int(low), int(high), shape, type_.dtype, endpoint=True)
        return random.uniform(low, high, shape).astype(type_.dtype)
    except (ValueError, OverflowError, TypeError) as error:
        message = f"{low:g}..{high:g} is no range of {type_.element}."
        raise TriageError(message, "Write it as LOW..HIGH.") from error
