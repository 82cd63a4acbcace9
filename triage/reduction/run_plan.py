"""Decides how to reduce a failure that shows only when the module runs."""

import itertools
import threading
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from reducers.mlir import functions, schedule
from reducers.mlir.module import Module
from reducers.mlir.passes.inline import without_calls
from reducers.model import Answer
from triage import process
from triage.errors import TriageError
from triage.execution import compiled_reference, expected_values, with_inputs
from triage.failure.model import RUNAWAYS, Kind
from triage.kinds.signature import Signature
from triage.model.case import RUNTIME, Case, Command, Reference
from triage.projects.iree import find
from triage.projects.iree.targets import target_named, target_of
from triage.reduction import honesty
from triage.reduction.oracle import Judge
from triage.reduction.plan import Plan, for_candidates, impatience
from triage.reduction.printing import generic_form
from triage.reduction.recording import record
from triage.reduction.run_oracle import FixedCall, RecordedCall
from triage.reproduction.flakiness import Steadiness, probed
from triage.runner import Outcome, Runner
from triage.runtime import values
from triage.runtime.comparison import difference
from triage.runtime.entry import Entry, find_entry

_CLEAR_MARGIN = 10
_NOISE = (
    "The wrong elements move when the inputs are nudged in their last digits, so this may be "
    "rounding and not a bug."
)
_NO_REFERENCE = (
    "Only unused parts were removed: no other target or release that was tried gives the expected "
    "values, so those of a part are unknown. Name one that does with --against."
)
_FIXED = "Only unused parts were removed: the function's values cannot be recorded and passed in."


def for_run_failure(runner: Runner, case: Case, outcome: Outcome) -> Plan:
    assert outcome.failure and case.run
    kind = outcome.failure.kind
    runner = for_candidates(runner, outcome.seconds)
    steadiness = Steadiness(Signature.of(outcome.failure))
    if kind not in RUNAWAYS:
        steadiness = probed(steadiness, runner, case, outcome.seconds)
    if not (module := generic_form(runner, case)):
        raise TriageError(
            f"{runner.toolchain.description} cannot print this IR in generic form.",
            "Use a toolchain that has iree-opt, or give your own --test.",
        )
    run, entry = with_inputs(case.run, module, process.lasting_scratch(), outcome.seed)
    case, limits = replace(case, run=run), impatience(runner.limits, kind)
    reference = _working_reference(runner, case, entry, is_given=kind is Kind.WRONG_RESULT)
    fixed = FixedCall(runner, case, steadiness.signature, (), steadiness.tries, limits)
    referred = replace(fixed, case=replace(case, reference=reference))
    can_be_cut = reference is not None or kind is not Kind.WRONG_RESULT
    if can_be_cut and (plan := _with_recorded_values(referred, module)):
        return replace(plan, ops_before=module.op_count)
    if not _accepts(fixed, module):
        raise TriageError(
            "It failed once, but not that way when run again.",
            "Check whether the program reads uninitialized data; or give your own --test.",
        )
    note = _FIXED if can_be_cut else _NO_REFERENCE
    return Plan(module, fixed, schedule.KEEPING_RESULTS, (note,))


def _accepts(judge: Judge, module: Module) -> bool:
    return judge(module, threading.Event()) is Answer.SAME


def _working_reference(
    runner: Runner, case: Case, entry: Entry | None, *, is_given: bool
) -> Reference | None:
    """One that runs the original, and gives its expected values if it has any."""
    assert case.run
    expected = expected_values(case.run)
    if is_given and not expected:
        return case.reference
    for reference in _references(runner, case):
        with compiled_reference(runner, case.program, reference) as call:
            right = call(case.run, entry)
        if not right.failure and not difference(right.outputs, expected, runner.tolerance):
            return reference
    return None


def _references(runner: Runner, case: Case) -> Iterator[Reference]:
    assert case.run
    if case.reference:
        yield case.reference
    if runner.toolchain.version != find.installed().version:
        yield Reference(case.compile, case.run, find.installed().version)
    for target in map(target_named, ("llvm-cpu", "vmvx")):
        if target is not target_of(case.compile):
            yield Reference(target.applied_to(case.compile), Command(RUNTIME))


def _with_recorded_values(fixed: FixedCall, module: Module) -> Plan | None:
    case, kind = fixed.case, fixed.signature.kind
    assert case.run
    module = without_calls(module)
    entry = find_entry(module, case.run.value("--function"))
    given = [array for text in case.run.values("--input") for array in values.parse(text)]
    if not entry or None in entry.arguments or len(given) != len(entry.arguments):
        return None
    recording = record(fixed.runner, case, module, entry, aim=kind is Kind.WRONG_RESULT)
    ids = (value.id for value in functions.arguments(entry.function))
    module = replace(module, data=dict(zip(ids, given, strict=True)) | recording.data)
    is_fragile = partial(
        honesty.depends_on_its_values, loops=kind in RUNAWAYS and not case.reference
    )
    run = Command(RUNTIME, tuple(f for f in case.run.flags if not f.startswith("--expected_")))
    lenient = RecordedCall(
        **{**vars(fixed), "case": replace(case, run=run)},
        liberties=honesty.liberties(module),
        is_fragile=is_fragile,
    )
    if not (judge := next((j for j in _strictest_first(lenient) if _accepts(j, module)), None)):
        return None
    aimed = schedule.schedule(lambda _module, op: op is recording.first_wrong)
    notes = (_NOISE,) if kind is Kind.WRONG_RESULT and not judge.must_be_stable else ()
    return Plan(module, judge, honesty.guarded(aimed, is_fragile), notes=notes)


def _strictest_first(judge: RecordedCall) -> Iterator[RecordedCall]:
    """Candidates are held to every standard that the original meets."""
    if judge.signature.kind is not Kind.WRONG_RESULT:
        yield judge
        return
    for stable, finite, margin in itertools.product(
        (True, False), (True, False), (_CLEAR_MARGIN, 1)
    ):
        yield replace(judge, must_be_stable=stable, must_be_finite=finite, margin=margin)
