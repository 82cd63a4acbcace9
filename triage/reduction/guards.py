"""Guards: the conditions that keep a candidate valid, well defined and the same bug."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile
from typing import Any, cast

from reducers.mlir import schedule
from reducers.mlir.attributes import integers
from reducers.mlir.ir import Module, Op, Value, op_name
from reducers.mlir.passes.sizes import SIZES, checked_sizes
from reducers.mlir.types import dims_of, shaped
from reducers.model import Pass, Schedule
from triage.core.case import Call, Case, Framework, Tensor, ToolCase
from triage.core.outcome import Failed, Outcome
from triage.execution.frameworks.checking import export, objection, true_shapes
from triage.execution.frameworks.table import FrameworkKind, framework_of
from triage.execution.frameworks.worker import Worker
from triage.execution.references.table import evaluating
from triage.execution.runner import Runner
from triage.execution.runtime.comparison import is_clearly_wrong, is_finite
from triage.execution.runtime.entry import find_entry, public_arguments, unchecked_indexing
from triage.execution.runtime.values import Array, arrays_of
from triage.execution.steps import invalidity
from triage.projects.table import project_of
from triage.projects.toolchain import Toolchain
from triage.reduction.forms import IrForm, generic_form
from triage.reduction.problem import Guard, Problem, Trial
from triage.reduction.recording import entry_of, given_values, record
from triage.sources.folder.record import UNCONFIRMED
from triage.system import process

_COMPILE_SECONDS = 120
_UNINITIALIZED = re.compile(r"(?:flow\.)?tensor\.(?:empty|alloca)|\w+\.alloc(?:a|_tensor)?$")
_PARTIAL_FOR_INTEGERS = re.compile(r"\.(?:(?:ceil|floor|int_?)?div|rem|mod|sh[lr]|shift)", re.I)
_IN_ANY_ORDER = re.compile(r"(?:stable|m)hlo\.(?:reduce|scatter|select_and_scatter|sort)")
_LOOP = re.compile(r"\.(?:while|for|Loop|cond_br)$")
_RunGuard = Guard[Module, ToolCase]
_MOST_ELEMENTS_OF_A_SETTING = 16
# The other ops take no float that decides a shape.
_SHAPED_BY_FLOATS = re.compile(r"onnx\.(?:Resize|Upsample|Range|OneHot)$")
_Problem = Problem[Any, ToolCase]


def _verifies(trial: Trial[Any, ToolCase], outcome: Outcome) -> bool:
    return not (outcome.failure and invalidity(trial.runner, trial.case, outcome.failure))


VERIFIES: Guard[Any, ToolCase] = Guard("verifies", accepts=_verifies)
"""The candidate must verify, since the error would be the same if our edit had broken it."""


def fixed_release_check(runner: Runner, original: Case, reduced: Case) -> Guard[Any, Any] | None:
    """A guard that candidates compile with the fix, if `original` does and `reduced` does not.

    Of the newer releases at hand, it asks the nearest and the newest that compile `original`.
    """
    tool = original.command.tool
    if not runner.toolchain.is_release or original.call or not original.is_plain:
        return None

    def compiles(toolchain: Toolchain, runner: Runner, case: Case) -> bool:
        other = replace(runner, toolchain=toolchain).within(_COMPILE_SECONDS)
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
        made_up = [v for v in entry.function.arguments if v.id not in candidate.data]
        # An index is likely the size of another argument, and an integer may be out of range.
        whole = [value.type for value in made_up if "f" not in value.type.split("x")[-1]]
        is_unsafe = "index" in whole or (whole and is_fragile(candidate))
        return not is_unsafe and unspecified(candidate) <= allowed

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
    """Whether a reduction's body was lifted out of it. That compiles to other code."""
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


def _is_clearly_wrong(trial: Trial[Module, ToolCase], outcome: Outcome) -> bool:
    return is_clearly_wrong(outcome, trial.runner.tolerance)


CLEARLY_WRONG = _RunGuard("clearly wrong", accepts=_is_clearly_wrong)
FINITE = _RunGuard("finite", accepts=lambda _, run: is_finite(run.expected))
UNDOUBTED = _RunGuard("undoubted", accepts=lambda _, r: isinstance(r, Failed) and not r.doubts)
CAN_BE_STATED = _RunGuard("can be stated", accepts=_can_be_stated)
STANDARDS = (CLEARLY_WRONG, FINITE, UNDOUBTED, CAN_BE_STATED)
"""What a wrong result must keep meeting, as far as the original meets it."""


def _has_recorded_inputs(candidate: Module) -> bool:
    return all(value.id in candidate.data for value in public_arguments(candidate))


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


def is_custom_call(op: Op) -> bool:
    return op.name.endswith("hlo.custom_call")


def unchanged(original: Module, is_unverified: Callable[[Op], bool]) -> Callable[[Module], bool]:
    """Tells whether each such op of a candidate is like one of the original's."""
    allowed = _op_forms(original, is_unverified)
    return lambda candidate: _op_forms(candidate, is_unverified) <= allowed


def _op_forms(module: Module, is_unverified: Callable[[Op], bool]) -> set[object]:
    producers = module.root.producers()

    def operand(user: Op, value: Value) -> object:
        maker, shape, name = producers.get(value), shaped(value.type), op_name(user)
        if maker and not shape:
            return form(maker)
        is_short = shape and len(shape.dims) < 2 and shape.elements <= _MOST_ELEMENTS_OF_A_SETTING
        if maker and not maker.operands and shape and is_short and name.startswith("onnx."):
            is_setting = "f" not in shape.element or _SHAPED_BY_FLOATS.match(name)
            # By its id, since it may be written out in another way.
            return (value.type, value.id) if is_setting else value.type
        return value.type

    def form(op: Op) -> object:
        operands = tuple(operand(op, value) for value in op.operands)
        is_constant = op.results and not op.operands  # Its tensor may become another.
        settings = (s for s in op.settings.items() if not (is_constant and s[1][:5] == "dense"))
        return op.name, operands, tuple(v.type for v in op.results), frozenset(settings)

    unverified = filter(is_unverified, module.root.walk())
    return {form(op) for op in unverified if op_name(op) != "onnx.Constant"}


def kept_valid(problem: _Problem, call: Call | None = None) -> _Problem:
    """MLIR's verifiers accept nonsense in ONNX and torch ops, and in custom calls.

    `call` has inputs that the original takes.
    """
    if not isinstance(start := problem.start, Module):
        return problem
    if any(map(is_custom_call, start.root.walk())):
        problem = problem.guarded(Guard("keeps custom calls", unchanged(start, is_custom_call)))
    kind = framework_of(start)
    return _for_framework(problem, kind, call) if kind and not kind.reads_mlir else problem


def _for_framework(problem: _Problem, kind: FrameworkKind, call: Call | None) -> _Problem:
    worker, is_unchanged = Worker(kind, problem.runner), unchanged(problem.start, kind.owns)
    if not worker.is_installed():
        note = (
            f"The shapes and settings of the ops were kept, since only {kind.title} can check "
            f"others. With it (the `{kind.extra}` extra) the case can be smaller"
            f"{f', and comes as {kind.exports} too' if kind.exports else ''}."
        )
        return problem.guarded(Guard(f"keeps the ops of {kind.title}", is_unchanged), note)

    recorded = _recorded(problem, kind, call) if call and call.inputs else {}

    def is_valid(candidate: Module) -> bool:
        return objection(worker, candidate, recorded) is None

    if why := objection(worker, problem.start, recorded):
        why = re.sub(rf"^{kind.title}: ", "", why).rstrip(".")
        note = f"{kind.title} {UNCONFIRMED}: {why}."
        if not recorded and any(None in dims_of(v.type) for v in public_arguments(problem.start)):
            note = "The ops' shapes were kept, since no input sizes that fit were found."
        name = f"unchanged or valid for {kind.title}"
        problem = problem.guarded(Guard(name, lambda c: is_unchanged(c) or is_valid(c)), note)
    else:
        problem = problem.guarded(Guard(f"valid for {kind.title}", is_valid))
    if kind.exports:
        with_model = partial(_with_model, worker, problem.runner, kind.exports)
        problem = replace(problem, form=replace(cast(IrForm, problem.form), finishing=with_model))
    shrink = checked_sizes(partial(true_shapes, worker))
    tiers = [
        [each for own in tier for each in ((shrink, own) if own.name == SIZES.name else (own,))]
        for tier in problem.schedule.tiers
    ]
    return replace(problem, schedule=Schedule(tiers, problem.schedule.opening))


def _with_model(worker: Worker, runner: Runner, suffix: str, case: ToolCase) -> ToolCase:
    """The model is exported from the very text, whose arguments may have a new order."""
    module, target = generic_form(runner, case), case.program.with_suffix(suffix)
    return replace(case, model=export(worker, module, target) if module else None)


def _recorded(problem: _Problem, kind: FrameworkKind, call: Call) -> dict[int, Array]:
    """The original's values. Made-up ones do not suit a part whose shapes are computed."""
    module, call = problem.start, Call(call.function, call.inputs, reference=Framework(kind.name))
    if not (entry := find_entry(module, call.function)):
        return {}
    given = given_values(entry, arrays_of(call.inputs))
    if "?" not in module.text:  # Only a short input, such as axes or pads, can decide a shape.
        return {
            key: each for key, each in given.items() if each.size <= _MOST_ELEMENTS_OF_A_SETTING
        }
    recording = record(problem.runner, problem.case.command, call, module, entry, both=False)
    return recording.right and given | recording.right
