"""Keeps a run-time case an honest bug: no new undefined behaviour, and no rounding noise."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reducers.mlir import schedule
from reducers.mlir.attributes import integers
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.model import Pass, Schedule
from triage.model.tolerance import Tolerance
from triage.runtime.comparison import differing, widened
from triage.runtime.entry import unchecked_indexing
from triage.runtime.values import Array

_UNINITIALIZED = re.compile(
    r"tensor\.empty|\w+\.alloc(?:a|_tensor)?$|flow\.tensor\.(?:empty|alloca)"
)
_PARTIAL_FOR_INTEGERS = re.compile(r"\.(?:(?:ceil|floor|int_?)?div|rem|mod|sh[lr]|shift)", re.I)
_IN_ANY_ORDER = re.compile(r"(?:stable|m)hlo\.(?:reduce|scatter|select_and_scatter|sort)")
_LOOP = re.compile(r"\.(?:while|for|Loop|cond_br)$")
_ULPS = 4


def liberties(module: Module) -> frozenset[object]:
    """What may leave a result to the compiler's choice. A candidate must take no new ones.

    StableHLO combines elements in any order, so only its own combiner is known to be associative.
    """
    combiners = (tuple(inner.name for inner in op.walk()) for op in _combining(module))
    return frozenset([*uninitialized_reads(module), *combiners])


def _combining(module: Module) -> list[Op]:
    return [op for op in module.root.walk() if _IN_ANY_ORDER.match(op.name)]


def _frees_a_combiner(module: Module, candidate: Module) -> bool:
    """On its own a combiner is compiled as other code, so its failure would be another bug."""
    gone = _made_in_combiners(module) - _made_in_combiners(candidate)
    return any(value.id in gone for value in candidate.root.producers())


def _made_in_combiners(module: Module) -> set[int]:
    bodies = (inner for op in _combining(module) for inner in op.children())
    return {value.id for inner in bodies for value in inner.producers()}


def uninitialized_reads(module: Module) -> set[tuple[int, str]]:
    """Each value that holds nothing yet, with the name of each op that reads it."""
    ops = list(module.root.walk())
    blank = {value for op in ops if _UNINITIALIZED.match(op.name) for value in op.results}
    return {(value.id, op.name) for op in ops for value in _read_by(op) if value in blank}


def _read_by(op: Op) -> Sequence[Value]:
    if op.dialect != "linalg" or not op.blocks:
        return op.operands
    inputs = (integers(op.get("operandSegmentSizes")) or [len(op.operands) - len(op.results)])[0]
    used = {value for inner in op.walk() if inner is not op for value in inner.operands}
    outputs = zip(op.operands[inputs:], op.blocks[0].arguments[inputs:], strict=False)
    return [*op.operands[:inputs], *(operand for operand, element in outputs if element in used)]


def depends_on_its_values(module: Module, *, loops: bool) -> bool:
    """Whether other values could make it index out of bounds, divide by zero, or never end."""

    def is_partial(op: Op) -> bool:
        on_integers = any(re.search(r"(?:i\d+|index)>?$", value.type) for value in op.results)
        is_loop = loops and _LOOP.search(op.name) is not None
        return is_loop or (on_integers and _PARTIAL_FOR_INTEGERS.search(op.name) is not None)

    return bool(unchecked_indexing(module)) or any(map(is_partial, module.root.walk()))


def guarded(whole: Schedule[Module], is_fragile: Callable[[Module], bool]) -> Schedule[Module]:
    """`whole`, with the passes that change values refusing what would be another bug."""

    def guard(current: Pass[Module, Any]) -> Pass[Module, Any]:
        def apply(module: Module, sites: Sequence[Any]) -> Module | None:
            candidate = current.apply(module, sites)
            if candidate is None or is_fragile(candidate) or _frees_a_combiner(module, candidate):
                return None
            return candidate

        return current if current in schedule.KEEPING_VALUES else replace(current, apply=apply)

    return Schedule([[*map(guard, tier)] for tier in whole.tiers], whole.opening[:1])


def nudged(array: Array, direction: int) -> Array:
    """Floats moved by a few units in the last place, as another order of rounding would."""
    if "float" not in array.dtype.name and "complex" not in array.dtype.name:
        return array
    signs = np.random.default_rng(0).choice([-1, 1], array.shape) * direction
    one = np.ones((), array.real.dtype)
    step = _ULPS * float(np.nextafter(one, one + one) - one)
    return np.asarray(widened(array) * (1 + signs * step)).astype(array.dtype)


def is_real_difference(
    actuals: Sequence[Array],
    expecteds: Sequence[Array],
    tolerance: Tolerance,
    nudged_runs: Sequence[Sequence[Array]] = (),
) -> bool:
    """Whether some element is wrong whose right value stays put when the inputs are nudged."""
    for index, (actual, expected) in enumerate(zip(actuals, expecteds, strict=True)):
        wrong = differing(actual, expected, tolerance)
        for outputs in nudged_runs:
            moved = differing(outputs[index], expected, replace(tolerance, margin=1))
            wrong = wrong & ~moved if moved.shape == wrong.shape else wrong
        if wrong.any():
            return True
    return False


def is_finite(arrays: Sequence[Array]) -> bool:
    return all(np.isfinite(widened(array)).all() for array in arrays)
