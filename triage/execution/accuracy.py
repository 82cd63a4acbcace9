"""The one judge of results.

A result is wrong when it is much further from the truth than a right implementation in the model's
own precision would be. A framework gives the truth, in f64, and such implementations. With any
other reference, its own result is the truth, and the error of a right one is bounded from the
narrowest type and the longest sum, and measured on inputs that are nudged by as much.
"""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reducers.mlir.ir import Module, Op, op_name
from reducers.mlir.types import SCALAR, dims_of
from triage.core.case import Build, Call, Command, Tensor, Tolerance
from triage.execution.frameworks.triage_worker import arithmetic
from triage.execution.frameworks.triage_worker.arithmetic import epsilon, is_float
from triage.execution.references.interface import Evaluate, Precise
from triage.execution.runtime import values
from triage.execution.runtime.comparison import Comparison, comparisons, distance, is_finite
from triage.execution.runtime.values import Array, ValueType

_TIMES = 4
"""How many times the error of a right implementation is too much."""
_LEAST_BOUND = {4: 2e-5, 8: 1e-12}
"""By bytes for each element. Fast approximations of functions are off by up to this much."""
_MOST_BOUND = 0.25
_SEEDS, _MANY_ELEMENTS = range(1, 9), 4096
_NUDGES = 4
_DEMOTES = re.compile(r"--iree-[\w-]*demote-(?!.*=(?:false|none)$).*(?:to-|type=)(b?f\d+)")
_NOT_IN_F64 = " This bound is a loose one, since the reference cannot run the model in f64."
_OVERFLOWS = (
    "A right implementation overflows {} on these inputs too, so the NaN or the infinity says "
    "nothing of IREE. --finite finds where it begins"
)


@dataclass(frozen=True)
class Judgement:
    """Each result with the error that it is allowed. `undefined` is why nothing can be said."""

    compared: Sequence[Comparison]
    notes: tuple[str, ...] = ()
    undefined: str | None = None


@dataclass(frozen=True)
class Judge:
    """Judges results of `call`, which `command` compiled `program` for.

    `evaluate` gives the reference's results, for other inputs too.
    """

    program: Module | None
    command: Command
    call: Call
    evaluate: Evaluate

    def __call__(self, actuals: Sequence[Array], expecteds: Sequence[Array | None]) -> Judgement:
        compared = comparisons(actuals, expecteds, Tolerance())
        # Stated values may have only the digits that were printed, which the default allows for.
        compared = compared if self.call.expect else list(map(_tight, compared))
        if _agree(compared) or not all(each.are_alike for each in compared):
            return Judgement(compared)
        return self._measured(compared) or self._bounded(compared)

    def _measured(self, compared: list[Comparison]) -> Judgement | None:
        """None if the reference cannot compute in f64."""
        if not isinstance(reference := self.evaluate, Precise):
            return None

        def run(seed: int | None) -> list[Array]:
            outputs = reference.precisely(self.call, seed, _narrowest(self._demoted, compared).name)
            own = [outputs[each.index] for each in compared if each.index < len(outputs)]
            return own if [a.shape for a in own] == [e.expected.shape for e in compared] else []

        if not (truths := run(None)):
            return None
        # Many elements show the spread of their errors in fewer runs.
        is_large = all(each.expected.size > _MANY_ELEMENTS for each in compared)
        noises = [_moved(e.expected, truth) for e, truth in zip(compared, truths, strict=True)]
        judged, overflows = list(map(_beside, compared, truths, noises)), False
        for sample in filter(None, map(run, _SEEDS[: len(_SEEDS) // (1 + is_large)])):
            noises = list(map(np.maximum, noises, map(_moved, sample, truths)))
            overflows |= not is_finite(sample) and is_finite(truths)
            if _agree(judged := list(map(_beside, compared, truths, noises))):
                break
        notes = tuple(map(_both_errors, compared, truths, noises))
        if overflows and not is_finite(each.actual[each.wrong()] for each in judged):
            narrowest = values.element_of(self._precision(compared))
            return Judgement(judged, notes, _OVERFLOWS.format(narrowest))
        return Judgement(judged, notes)

    def _bounded(self, compared: list[Comparison]) -> Judgement:
        narrowest, terms = self._precision(compared), self._longest_sum
        step = epsilon(narrowest) * max(math.sqrt(terms) / 2, 2)
        bound = min(_TIMES * max(step, _LEAST_BOUND.get(narrowest.itemsize, 0)), _MOST_BOUND)
        is_shifted = any(arithmetic.SHIFTED.search(op_name(op)) for op in self._ops)
        least = max(_TIMES * epsilon(narrowest) * is_shifted, arithmetic.flushed_below(narrowest))
        judged = compared = [_within(each, bound, least) for each in compared]
        noises, moves = [np.zeros(e.expected.shape) for e in compared], self._moves(compared, step)
        while not _agree(judged) and (moved := next(moves, None)):
            noises = list(map(np.maximum, noises, moved))
            judged = [_beside(e, e.expected, n) for e, n in zip(compared, noises, strict=True)]
        note = (
            f"A right implementation in {values.element_of(narrowest)}, with sums of up to {terms} "
            f"terms, may be off by {bound:.2g} of each value, and by more where the last digits of "
            "the inputs move it further."
        )
        note += _NOT_IN_F64 if isinstance(self.evaluate, Precise) else ""
        return Judgement(judged, (note,) if any(is_float(e.actual) for e in compared) else ())

    def _moves(self, compared: list[Comparison], step: float) -> Iterator[list[Array]]:
        """How far each element moves when the inputs are nudged, each way in turn."""
        first = self.evaluate(self.call).outputs if any(map(is_float, self._inputs)) else ()
        for way in range(_NUDGES if first else 0):
            tensors = _nudged_inputs(self._inputs, way, min(step, _MOST_BOUND / _TIMES))
            outputs = self.evaluate(replace(self.call, inputs=tensors)).outputs
            pairs = [(outputs[e.index], first[e.index], e.expected) for e in compared if outputs]
            if pairs and all(a.size == b.size == like.size for a, b, like in pairs):
                yield [_moved(a, b).reshape(like.shape) for a, b, like in pairs]

    def _precision(self, compared: list[Comparison]) -> np.dtype[np.generic]:
        """The narrowest float type on the way. A weight that is only widened rounds nothing."""
        types = {value.type for op in self._ops if op.operands for value in op.results}
        inside = _narrowest(self._demoted.union(*map(SCALAR.findall, types)), compared)
        return max([inside, *(e.precision for e in compared if is_float(e.actual))], key=epsilon)

    @property
    def _ops(self) -> Iterable[Op]:
        return self.program.root.walk() if self.program else ()

    @cached_property
    def _inputs(self) -> list[Array]:
        return values.known_arrays(self.call.inputs)

    @cached_property
    def _demoted(self) -> set[str]:
        """The types that flags have either build compute in."""
        other = self.call.reference
        flags = (*self.command.flags, *(other.compile.flags if isinstance(other, Build) else ()))
        return {found[1] for found in map(_DEMOTES.match, flags) if found}

    @property
    def _longest_sum(self) -> int:
        open_size = max((size for array in self._inputs for size in array.shape), default=1)

        def length(op: Op) -> int:
            types = (value.type for value in (op.results[0], *op.operands))
            result, *operands = ([open_size if n is None else n for n in dims_of(t)] for t in types)
            return arithmetic.sum_length(op_name(op), operands, result)

        ops = (op for op in self._ops if "reduction" in (op.get("iterator_types") or "reduction"))
        return max((length(op) for op in ops if op.results), default=1)


def _narrowest(elements: set[str], compared: Sequence[Comparison]) -> np.dtype[np.generic]:
    """Of these types and f32. If a result is f64, that takes the place of f32."""
    named = (type_.dtype for type_ in map(ValueType.of, elements) if type_ and not type_.is_integer)
    is_double = any(each.precision == np.float64 for each in compared if is_float(each.actual))
    return max([np.dtype(np.float64 if is_double else np.float32), *named], key=epsilon)


def _agree(compared: Sequence[Comparison]) -> bool:
    return not any(each.wrong().any() for each in compared)


def _nudged_inputs(inputs: Sequence[Array], way: int, step: float) -> tuple[Tensor, ...]:
    """The inputs with their floats moved. Each two ways are opposite.

    The second two turn every other input round, so that elements which are compared or divided
    with each other are sure to move apart in one of them.
    """
    turns = itertools.count(way, way // 2)
    is_turned = sum(map(is_float, inputs)) > 1
    random = np.random.default_rng(0 if is_turned else way // 2)

    def moved(array: Array) -> Tensor:
        if is_float(array):
            steps = (-1) ** next(turns) * step * random.choice([-1, 1], array.shape)
            array = arithmetic.nudged(array, steps).astype(array.dtype)
        return values.tensor_of(array)

    return tuple(map(moved, inputs))


def _tight(compared: Comparison) -> Comparison:
    """The first, cheap comparison. It allows what any one op may be off by."""
    if not (compared.are_alike and is_float(compared.actual)):
        return compared
    dtype = compared.precision
    bound = _LEAST_BOUND.get(dtype.itemsize) or min(_TIMES / 2 * epsilon(dtype), _MOST_BOUND)
    return replace(compared, measured=bound * compared.scale)


def _within(compared: Comparison, relative: float, absolute: float) -> Comparison:
    """The comparison, allowing a float at least this much."""
    least = (relative * compared.scale + absolute) * is_float(compared.actual)
    return replace(compared, measured=np.maximum(compared.allowed, least))


def _moved(one: Array, other: Array) -> Array:
    """The distances, of which a NaN or an infinity on one side excuses nothing."""
    return np.nan_to_num(distance(one, other), posinf=0)


def _beside(compared: Comparison, truth: Array, noise: Array) -> Comparison:
    """The comparison, allowing what a right implementation that is off by `noise` explains.

    Rounding does not hit the same elements twice, least of all at a quantizer's steps. So the
    errors of each side are sorted, and the n-th largest is held against the n-th largest.
    """
    actual = compared.actual.reshape(truth.shape)
    errors = np.minimum(compared.errors, distance(actual, truth) if is_float(actual) else np.inf)
    allowed = np.maximum(compared.allowed, _TIMES * noise)
    ours, theirs = (np.sort(each / compared.scale, axis=None) for each in (errors, allowed))
    too_large = ours[ours > theirs].min(initial=np.inf)
    is_wrong = (errors > allowed) & (errors / compared.scale >= too_large)
    explained = np.where(is_wrong, allowed, np.maximum(allowed, compared.errors))
    return replace(compared, measured=explained)


def _both_errors(compared: Comparison, truth: Array, noise: Array) -> str:
    sides = (compared.actual.reshape(truth.shape), compared.expected)
    ours, theirs = (distance(each, arithmetic.widened(truth)).max(initial=0) for each in sides)
    return (
        f"Against the reference in f64, result {compared.index} is off by {ours:.2g} on IREE and "
        f"by {theirs:.2g} on the reference; rounding as the model's types do gives up to "
        f"{noise.max(initial=0):.2g}."
    )
