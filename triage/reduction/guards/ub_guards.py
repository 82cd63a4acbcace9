"""Keeps a run-time case free of undefined behaviour that the original does not have."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from reducers.mlir import functions, schedule
from reducers.mlir.attributes import integers
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.model import Pass, Schedule
from triage.core.case import ToolCase
from triage.execution.runtime.entry import unchecked_indexing
from triage.reduction.problem import Guard
from triage.reduction.recording import entry_of

_UNINITIALIZED = re.compile(
    r"tensor\.empty|\w+\.alloc(?:a|_tensor)?$|flow\.tensor\.(?:empty|alloca)"
)
_PARTIAL_FOR_INTEGERS = re.compile(r"\.(?:(?:ceil|floor|int_?)?div|rem|mod|sh[lr]|shift)", re.I)
_IN_ANY_ORDER = re.compile(r"(?:stable|m)hlo\.(?:reduce|scatter|select_and_scatter|sort)")
_LOOP = re.compile(r"\.(?:while|for|Loop|cond_br)$")


def well_defined(
    original: Module, function: str | None, is_fragile: Callable[[Module], bool]
) -> Guard[Module, ToolCase]:
    """A guard that a candidate can be called, and leaves nothing new to the compiler's choice."""
    allowed = unspecified(original)

    def admits(candidate: Module) -> bool:
        entry = entry_of(candidate, function)
        if not entry or None in entry.arguments:
            return False
        made_up = [v for v in functions.arguments(entry.function) if v.id not in candidate.data]
        if any(value.type == "index" for value in made_up):  # Likely the size of another argument.
            return False
        if is_fragile(candidate) and any("f" not in v.type.split("x")[-1] for v in made_up):
            return False
        return unspecified(candidate) <= allowed

    return Guard("well defined", admits)


def unspecified(module: Module) -> frozenset[object]:
    """What may leave a result to the compiler's choice.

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
