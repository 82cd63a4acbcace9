"""Checks a failure of the compiler before any search, and decides how to reduce it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from reducers.mlir.ir import Op
from reducers.mlir.module import Module
from reducers.mlir.schedule import schedule
from reducers.model import Answer
from reducers.text import Text
from triage import process
from triage.case import Case
from triage.errors import TriageError
from triage.failure.model import RUNAWAYS, Failure, Kind
from triage.failure.signature import Signature
from triage.pinpoint import phases
from triage.pinpoint.lines import pointed_at
from triage.reduction.oracle import Judge
from triage.reduction.plan import Plan, as_text, for_candidates, impatience
from triage.reduction.printing import generic_form
from triage.reduction.simplifying import simplified
from triage.reduction.steadiness import Steadiness, probed
from triage.runner import SINGLE_THREADED, Outcome, Runner
from triage.toolchain import forms

_Form = tuple[Module, tuple[str, ...]]
"""A way to print the program, with the flags that make it cheaper to compile."""
_RERUNS_AFTER_A_MISS = 2


def for_compile_failure(
    runner: Runner, case: Case, outcome: Outcome, *, probe: bool = True
) -> Plan:
    """With `probe`, a cheap failure is rerun a few times in case it is flaky."""
    assert outcome.failure
    steadiness, kind = Steadiness(Signature.of(outcome.failure)), outcome.failure.kind
    runner = for_candidates(runner, outcome.seconds)
    case = replace(simplified(runner, case, steadiness.signature), run=None, reference=None)
    module = generic_form(runner.toolchain, case)
    if not module and kind is Kind.DIAGNOSTIC and runner.rejection(case.program, case.compile):
        raise TriageError(
            "The input itself does not verify, so any invalid IR would pass for a smaller case.",
            "If the verifier is what is wrong, give --test a script that looks for its message.",
        )
    if probe and kind not in RUNAWAYS:
        steadiness = probed(steadiness, runner, case, outcome.seconds)
    every_form = list(_forms(runner, case, module))
    plan = _first_that_fails(every_form[:1], runner, case, steadiness)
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
    choices: Sequence[_Form], runner: Runner, case: Case, steadiness: Steadiness
) -> Plan | None:
    """The one rerun shows that the failure repeats, survives printing, and in which phase."""
    signature = steadiness.signature
    limits = impatience(runner.limits, signature.kind) if signature.pass_name else None
    for program, shortcuts in choices:
        judge = Judge(runner, case, signature, shortcuts, steadiness.tries, limits)
        command = phases.dumping(runner.toolchain, case.compile.setting(*shortcuts))
        for _ in range(steadiness.tries):
            with process.scratch() as folder:
                path = judge.realize(program, folder).program
                failure = judge.hasty_runner().compile(path, command, folder).failure
                if failure and (shared := signature.shared_with(failure)):
                    phase = phases.first_undumped(runner.toolchain, command, folder)
                    stop = (f"{phases.COMPILE_TO}={phase}",) if phase else ()
                    judge = replace(judge, signature=shared, shortcuts=shortcuts + stop)
                    aimed = schedule(_suspects(program, failure, path))
                    return Plan(program, judge, aimed)
    return None


def _forms(runner: Runner, case: Case, module: Module | None) -> Iterator[_Form]:
    single = forms.known(runner.toolchain, case.compile.tool, SINGLE_THREADED)
    for program in (module, replace(module, prints_locations=True)) if module else ():
        yield from ((program, shortcuts) for shortcuts in dict.fromkeys((single, ())))


def _suspects(module: Module, failure: Failure, printed: Path) -> Callable[[Module, Op], bool]:
    """The ops that a diagnostic about the printed `module` points at."""
    lines = set(pointed_at(failure, printed))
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
