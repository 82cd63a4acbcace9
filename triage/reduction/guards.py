"""Keeps a case valid, free of new undefined behaviour, and as plain a bug as the original."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import Any

from reducers.mlir import functions, schedule
from reducers.mlir.attributes import integers
from reducers.mlir.ir import Module, Op, Value
from reducers.model import Pass, Schedule
from triage.core.case import Case, Tensor, ToolCase
from triage.core.kinds.table import kind_of
from triage.core.outcome import Failed, Outcome
from triage.execution.references.table import evaluating
from triage.execution.runner import Runner
from triage.execution.runtime.comparison import is_clearly_wrong, is_finite
from triage.execution.runtime.entry import public_functions, unchecked_indexing
from triage.projects.table import project_of
from triage.projects.toolchain import Toolchain
from triage.reduction.problem import Guard, Trial
from triage.reduction.recording import entry_of
from triage.system import process

_SECONDS = 120
_UNINITIALIZED = re.compile(
    r"tensor\.empty|\w+\.alloc(?:a|_tensor)?$|flow\.tensor\.(?:empty|alloca)"
)
_PARTIAL_FOR_INTEGERS = re.compile(r"\.(?:(?:ceil|floor|int_?)?div|rem|mod|sh[lr]|shift)", re.I)
_IN_ANY_ORDER = re.compile(r"(?:stable|m)hlo\.(?:reduce|scatter|select_and_scatter|sort)")
_LOOP = re.compile(r"\.(?:while|for|Loop|cond_br)$")
_RunGuard = Guard[Module, ToolCase]
CLEARLY_WRONG = _RunGuard(
    "clearly wrong", accepts=lambda trial, seen: is_clearly_wrong(seen, trial.runner.tolerance)
)
FINITE = _RunGuard("finite", accepts=lambda _, outcome: is_finite(outcome.expected))
UNDOUBTED = _RunGuard(
    "undoubted", accepts=lambda _, outcome: isinstance(outcome, Failed) and not outcome.doubts
)


def _verifies(trial: Trial[Any, ToolCase], outcome: Outcome) -> bool:
    if not outcome.failure or not kind_of(outcome.failure).is_said_by_verifiers:
        return True
    return trial.runner.rejection(trial.case.program, trial.case.command) is None


VERIFIES: Guard[Any, ToolCase] = Guard("verifies", accepts=_verifies)
"""A verifier says the same of IR that we broke as of IR that a pass broke."""


def fixed_release_check(runner: Runner, original: Case, reduced: Case) -> Guard[Any, Any] | None:
    """A guard that candidates compile with the fix, if `original` does and `reduced` does not.

    Of the newer releases at hand, it asks the nearest and the newest that compile `original`.
    """
    tool = original.command.tool
    if not runner.toolchain.is_release or original.call or not original.is_plain:
        return None

    def compiles(toolchain: Toolchain, runner: Runner, case: Case) -> bool:
        other = replace(runner, toolchain=toolchain).within(_SECONDS)
        with process.scratch() as folder:
            command = project_of(tool).fitted(case.command, toolchain)[0]
            return other.compile(case.program, command, folder).failure is None

    has_the_fix = cache(lambda toolchain: compiles(toolchain, runner, original))

    def first_with_the_fix(order: Iterable[Toolchain]) -> Toolchain | None:
        failing = takewhile(lambda each: not compiles(each, runner, reduced), order)
        return next(filter(has_the_fix, failing), None)

    newer = project_of(tool).newer_than(runner.toolchain, tool)
    if not (fixed := list(filter(None, map(first_with_the_fix, (newer[::-1], newer))))):
        return None
    return Guard(
        f"compiles on {' and '.join(each.version for each in fixed)}",
        accepts=lambda trial, _: all(compiles(each, trial.runner, trial.case) for each in fixed),
    )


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


def _can_be_stated(_trial: Trial[Module, ToolCase], outcome: Outcome) -> bool:
    expect = outcome.call.expect if outcome.call else None
    # The runtime rejects every plain scalar, so `repro.sh` could never pass.
    return bool(expect and not any(isinstance(v, Tensor) and v.is_scalar for v in expect.values))


CAN_BE_STATED = _RunGuard("can be stated", accepts=_can_be_stated)
STANDARDS = (CLEARLY_WRONG, FINITE, UNDOUBTED, CAN_BE_STATED)


def _has_recorded_inputs(candidate: Module) -> bool:
    given = (value for op in public_functions(candidate) for value in functions.arguments(op))
    return all(value.id in candidate.data for value in given)


RECORDED_INPUTS = _RunGuard("recorded inputs", _has_recorded_inputs)


def keeps(first_wrong: Op) -> _RunGuard:
    """A guard that the op, or a part of it, stays. Without it the bug could be another one."""
    wanted = {value.id for value in first_wrong.producers()}

    def admits(candidate: Module) -> bool:
        return any(value.id in wanted for value in candidate.root.producers())

    return Guard("keeps the first wrong op", admits)


def _reference_works(trial: Trial[Module, ToolCase], _outcome: Outcome) -> bool:
    if not (call := trial.case.call) or not call.reference:
        return True
    with evaluating(trial.runner, trial.case.program, trial.candidate, call.reference) as evaluate:
        return evaluate(call).failure is None


REFERENCE_WORKS = _RunGuard("the reference works", accepts=_reference_works)
"""A crash that the reference has too was probably made by a cut."""
