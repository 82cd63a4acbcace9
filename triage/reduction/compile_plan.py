"""Checks a failure of the compiler before any search, and decides how to reduce it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from reducers.mlir.ir import Op
from reducers.mlir.module import Module
from reducers.mlir.schedule import schedule
from reducers.model import Answer
from reducers.text import Text
from triage import process
from triage.errors import TriageError
from triage.failure.model import RUNAWAYS, Kind
from triage.kinds.signature import Signature
from triage.model.case import Case
from triage.pinpoint.phases import COMPILE_TO
from triage.reduction.baseline_run import (
    Form,
    HeadStart,
    Rehearsal,
    forms_of,
    no_head_start,
    rehearse,
)
from triage.reduction.oracle import Judge
from triage.reduction.plan import Plan, as_text, for_candidates, impatience
from triage.reduction.printing import generic_form
from triage.reduction.simplifying import simplified
from triage.reproduction.flakiness import Steadiness, probed
from triage.runner import Outcome, Runner

_RERUNS_AFTER_A_MISS = 2


def for_compile_failure(
    runner: Runner,
    case: Case,
    outcome: Outcome,
    begun: HeadStart = no_head_start,
    *,
    probe: bool = True,
) -> Plan:
    """With `probe`, a cheap failure is rerun a few times in case it is flaky."""
    assert outcome.failure
    steadiness, kind = Steadiness(Signature.of(outcome.failure)), outcome.failure.kind
    runner = for_candidates(runner, outcome.seconds)
    case = replace(simplified(runner, case, steadiness.signature), run=None, reference=None)
    module = generic_form(runner, case)
    if not module and kind is Kind.DIAGNOSTIC and runner.rejection(case.program, case.compile):
        raise TriageError(
            "The input itself does not verify, so any invalid IR would pass for a smaller case.",
            "If the verifier is what is wrong, give --test a script that looks for its message.",
        )
    if probe and kind not in RUNAWAYS:
        steadiness = probed(steadiness, runner, case, outcome.seconds)
    every_form = forms_of(runner, case, module)
    plan = _first_that_fails(every_form[:1], runner, case, steadiness, begun(runner, case))
    if plan is None:
        # The miss may be the form's doing, or chance.
        for _ in range(1 if kind in RUNAWAYS else _RERUNS_AFTER_A_MISS):
            steadiness = steadiness.after_rerun(runner, case)
        steadiness = probed(steadiness, runner, case, outcome.seconds)
        untried = every_form if steadiness.rate else every_form[1:]
        plan = _first_that_fails(untried, runner, case, steadiness) if steadiness.hits > 1 else None
    if plan is None:
        if steadiness.hits == 1:
            raise TriageError(
                f"It failed once, and not that way in {steadiness.runs - 1} more runs.",
                "Try a build with assertions or a sanitizer, which fails more steadily.",
            )
        judge = Judge(runner, case, steadiness.signature, tries=steadiness.tries)
        plan = as_text(case.program, judge)
    _check_that_the_program_matters(plan.judge)
    return plan


def _first_that_fails(
    forms: Sequence[Form],
    runner: Runner,
    case: Case,
    steadiness: Steadiness,
    made: Rehearsal | None = None,
) -> Plan | None:
    """`made` stands for the first run."""
    signature = steadiness.signature
    limits = impatience(runner.limits, signature.kind) if signature.pass_name else None
    for form in forms:
        judge = Judge(runner, case, signature, form.shortcuts, steadiness.tries, limits)
        for _ in range(steadiness.tries):
            seen, made = made or rehearse(judge.hasty_runner(), case, form), None
            if shared := signature.shared_with(seen.failure):
                stop = (f"{COMPILE_TO}={seen.phase}",) if seen.phase else ()
                judge = replace(judge, signature=shared, shortcuts=form.shortcuts + stop)
                return Plan(form.program, judge, schedule(_suspects(form.program, seen.lines)))
    return None


def _suspects(module: Module, lines: frozenset[int]) -> Callable[[Module, Op], bool]:
    pointed = {value.id for op in module.ops_at(lines) for value in op.results}
    return lambda _module, op: any(value.id in pointed for value in op.results)


def _check_that_the_program_matters(judge: Judge) -> None:
    with process.scratch() as folder:
        answer = judge.answer(Text('"builtin.module"() ({\n^bb0:\n}) : () -> ()\n'), folder)
    if answer is Answer.SAME:
        raise TriageError(
            "An empty module fails the same way, so the cause is in the flags or the toolchain, "
            f"not in the program: {judge.signature}.",
            "Check the flags, and the files that they name.",
        )
