"""One case on one toolchain, judged against the failures that are looked for."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from triage import process
from triage.execution import EXPECTED, execute, on_another_target
from triage.failure.model import RUNAWAYS, Cause, Failure, Kind, Stage
from triage.intake.safety.confinement import check_program
from triage.kinds.likeness import resembles, shares_a_phrase
from triage.model.case import COMPILER, RUNTIME, Case, Command, Feed
from triage.pinpoint.trace import trace
from triage.reproduction.fitting import run_fitted
from triage.runner import MODULE, Outcome, Runner
from triage.scripts.obstacles import as_obstacle
from triage.scripts.running import run_script

_LEAST_PATIENCE = 120


class Result(StrEnum):
    SAME = "same"
    DIFFERENT = "different"
    PASSES = "passes"
    CANNOT_RUN = "cannot-run"


@dataclass(frozen=True)
class Attempt:
    """`case` is what was run; `original` is that case before it was fitted to the toolchain."""

    runner: Runner
    original: Case
    case: Case
    outcome: Outcome
    result: Result
    notes: tuple[str, ...] = ()
    was_ported: bool = False

    @property
    def version(self) -> str:
        return self.runner.toolchain.version

    @property
    def failure(self) -> Failure | None:
        return self.outcome.failure

    @property
    def argv(self) -> list[str]:
        return self.case.compile.argv(self.original.program.name, MODULE)


def attempt(runner: Runner, case: Case, sought: Sequence[Failure], *, fit: bool = True) -> Attempt:
    """With `fit`, flags and IR that this toolchain rejects are translated, with a note."""
    if case.is_script:
        return script_attempt(runner, case, run_script(runner, case), sought)
    if case.feed:
        return replace(_piped(runner, case, case.feed, sought, fit=fit), original=case)
    fitted = _with_steps_for(case, sought)
    notes: tuple[str, ...] = ()
    if fit:
        fitted, outcome, notes = run_fitted(runner, fitted, sought)
    else:
        outcome = execute(runner, fitted, sought)
    if (failure := outcome.failure) and _is_claimed_rejection(failure, sought):
        outcome = replace(outcome, failure=replace(failure, kind=Kind.DIAGNOSTIC, cause=None))
    notes += _stopped_elsewhere(outcome.failure, sought)
    result = _judge(outcome, sought)
    return Attempt(runner, case, fitted, outcome, result, notes, fitted.program != case.program)


def _piped(
    runner: Runner, case: Case, feed: Feed, sought: Sequence[Failure], *, fit: bool
) -> Attempt:
    """The side of the pipe that fails, as a case of its own."""
    first = attempt(runner, Case(case.program, feed.command, origin=case.origin), sought, fit=fit)
    if first.failure:
        return first
    folder = process.lasting_scratch()
    if (made := runner.compile(first.case.program, first.case.compile, folder)).failure:
        return replace(first, outcome=made, result=_judge(made, sought))
    program = (folder / MODULE).rename(folder / "piped.mlir")
    check_program(program, allow_exec=feed.trusted)
    second = attempt(runner, replace(case, program=program, feed=None), sought, fit=fit)
    note = (
        f"Its input was the output of {shlex.join([feed.command.tool, *first.case.compile.flags])}."
    )
    notes = (*first.notes, note, *second.notes)
    return replace(second, notes=notes, was_ported=first.was_ported or second.was_ported)


def script_attempt(
    runner: Runner, case: Case, outcome: Outcome, sought: Sequence[Failure]
) -> Attempt:
    """A script's failure may be of any stage, so a claim's stage tells nothing."""
    if failure := outcome.failure:
        sought = [replace(claim, stage=failure.stage) for claim in sought]
        if not any(claim.message and resembles(claim, failure) for claim in sought):
            obstacle = as_obstacle(failure, case, is_reported=bool(sought))
            outcome = replace(outcome, failure=obstacle or failure)
    return Attempt(runner, case, case, outcome, _judge(outcome, sought))


def repeat(seen: Attempt, runner: Runner, case: Case | None = None) -> Attempt:
    """Looks for the failure of `seen` on another toolchain, or in a variant of its case."""
    assert seen.failure
    if runner.limits.seconds is None:
        is_hang = seen.failure.kind is Kind.HANG
        patience = _LEAST_PATIENCE + 20 * seen.outcome.seconds
        runner = runner.within(seen.runner.limits.seconds if is_hang else patience)
    case = case or seen.original
    case = replace(case, run=None) if seen.failure.stage is Stage.COMPILE else case
    return look_for(seen.failure, runner, case, lambda: _failing_pass(seen))


def look_for(
    known: Failure, runner: Runner, case: Case, blamed: Callable[[], str | None]
) -> Attempt:
    """`known` was seen on some build. `blamed` gives the pass that failed there."""
    again = attempt(runner, case, [known])
    if again.result is not Result.DIFFERENT or not again.failure or case.is_script:
        return again
    if (
        shares_a_phrase(known, again.failure)
        and (name := blamed())
        and name == _failing_pass(again)
    ):
        note = "The message is worded differently, but comes from the same pass."
        return replace(again, result=Result.SAME, notes=(*again.notes, note))
    return again


def _with_steps_for(case: Case, sought: Sequence[Failure]) -> Case:
    """With the run step and the reference that it takes to see these failures, and no more."""
    if sought and all(_is_shown(each) and each.stage is Stage.COMPILE for each in sought):
        return replace(case, run=None)
    at_run_time = [each for each in sought if each.stage is Stage.RUN]
    if not at_run_time or case.compile.tool != COMPILER or case.compile.has("--compile-to"):
        return case
    run = case.run or Command(RUNTIME)
    reference = case.reference
    if not (reference or run.has(EXPECTED)) and Kind.WRONG_RESULT in (f.kind for f in at_run_time):
        reference = on_another_target(case.compile)
    return replace(case, run=run, reference=reference)


def _is_shown(claim: Failure) -> bool:
    """As opposed to said in prose."""
    return bool(claim.message or claim.frames)


def _is_claimed_rejection(failure: Failure, sought: Sequence[Failure]) -> bool:
    as_error = replace(failure, kind=Kind.DIAGNOSTIC)
    shown = (claim for claim in sought if claim.message)
    return failure.cause is Cause.BAD_IR and any(resembles(claim, as_error) for claim in shown)


def _judge(outcome: Outcome, sought: Sequence[Failure]) -> Result:
    if not (seen := outcome.failure):
        return Result.PASSES
    if outcome.could_not_run:
        compiling_is_enough = sought and all(each.stage is Stage.COMPILE for each in sought)
        passed = compiling_is_enough and seen.stage is Stage.RUN
        return Result.PASSES if passed else Result.CANNOT_RUN
    # Prose seldom says which step it was that crashed.
    vague = [each for each in sought if not _is_shown(each) and each.stage is Stage.COMPILE]
    claims = [*sought, *(replace(each, stage=seen.stage) for each in vague)]
    is_same = not sought or any(resembles(claim, seen) for claim in claims)
    return Result.SAME if is_same else Result.DIFFERENT


def _stopped_elsewhere(seen: Failure | None, sought: Sequence[Failure]) -> tuple[str, ...]:
    if not seen or seen.kind not in RUNAWAYS or not seen.pass_name:
        return ()
    passes = [each.pass_name for each in sought if each.pass_name and resembles(each, seen)]
    if not passes or seen.pass_name in passes:
        return ()
    return (f"At the limit it was in {seen.pass_name}, not in {passes[0]}.",)


def _failing_pass(seen: Attempt) -> str | None:
    assert seen.failure
    return trace(seen.runner, seen.case.program, seen.case.compile, seen.failure).pass_name
