"""One case, fitted to one toolchain and judged against the failures that are looked for."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from typing import Generic, TypeVar, cast

from triage.core import outcome as outcomes
from triage.core.case import Call, Case, Command, ScriptCase, ToolCase, flag_name
from triage.core.failure.messages import shares_a_phrase
from triage.core.kinds import table as kinds
from triage.core.kinds.table import kind_of, outcome_of, same_bug, signature_of
from triage.core.outcome import REFUSALS, CannotRun, Cause, Failed, Failure, Outcome, Passed, Stage
from triage.execution.pinpoint.trace import trace
from triage.execution.references.builds import other_cpu_targets
from triage.execution.runner import Runner, output_name
from triage.execution.steps import execute, with_stack
from triage.projects.table import makes_module, project_of
from triage.reproduction import matching
from triage.sources.scripts.running import as_obstacle, run_script
from triage.sources.text.ir_blocks import function_names
from triage.system import process
from triage.system.errors import MachineError
from triage.system.files import decode

_LARGEST_TO_PORT = 64 << 20
_log = logging.getLogger(__name__)
_LEAST_PATIENCE = 120
Case_co = TypeVar("Case_co", bound=Case, covariant=True)


def _run_fitted(
    runner: Runner, case: ToolCase, sought: Sequence[Failure]
) -> tuple[ToolCase, Outcome, tuple[str, ...]]:
    """The case as it was run, its outcome, and a note for each change."""
    project, notes = project_of(case.command.tool), list[str]()

    def fitted(command: Command) -> Command:
        command, changes = project_of(command.tool).fitted(command, runner.toolchain)
        notes.extend(f"Translated: {change}." for change in changes)
        return command

    case = replace(case, command=fitted(case.command), before=tuple(map(fitted, case.before)))
    if case.call and project.runtime:  # Only for the notes: the run step translates for itself.
        fitted(project.runtime.command_of(case.call))
    case = _with_function(runner, case)
    outcome = _unless_stale(runner, case, execute(runner, case, sought), sought)
    ported = _first_port_that_parses(runner, case) if _obstacle(outcome) is Cause.BAD_IR else None
    # A release with no printer cannot check a port, and its error would be about our text.
    if ported and _obstacle(again := execute(runner, ported[0])) is not Cause.BAD_IR:
        case, outcome = ported[0], again
        notes += [f"Ported the IR: {note}." for note in ported[1]]
    if flag := _input_flag(runner, case, outcome.failure, sought):
        command = project.fitted(case.command.setting(flag), runner.toolchain)[0]
        outcome = execute(runner, case := replace(case, command=command), sought)
        added = f"{flag_name(flag)}={command.value(flag_name(flag))}"
        notes.append(f"Translated: {added} was added, since this release does not detect it.")
    lacks_target = _obstacle(outcome) is Cause.NO_TARGET and not project.target_of(case.command)
    for target in project.targets[:1] if lacks_target else ():
        command = project.fitted(target.applied_to(case.command), runner.toolchain)[0]
        outcome = execute(runner, case := replace(case, command=command))
        notes.append(f"No target is named, so {target.name} was used.")
    return case, outcome, tuple(notes)


def _with_function(runner: Runner, case: ToolCase) -> ToolCase:
    """A toolchain with no printer cannot list the functions, and its runtime aborts without one."""
    printer = project_of(case.command.tool).printer(case.command.tool)
    if not case.call or case.call.function or runner.toolchain.launcher(printer):
        return case
    with case.program.open("rb") as file:
        names = function_names(file.read(_LARGEST_TO_PORT).decode(errors="replace"))
    name = "main" if "main" in names else next(iter(names), None)
    return replace(case, call=replace(case.call, function=name))


def _unless_stale(
    runner: Runner, case: ToolCase, outcome: Outcome, sought: Sequence[Failure]
) -> Outcome:
    """iree-compile can crash over IR that it cannot parse, which is not the crash that is meant."""
    seen = outcome.failure
    if not seen or seen.stage is not Stage.COMPILE or not kinds.is_crash(seen):
        return outcome
    if any(claim.frames and same_bug(claim, seen) for claim in sought):
        return outcome
    rejection = runner.rejection(case.program, case.first)
    return outcome_of(rejection, outcome.seconds, outcome.log) if rejection else outcome


def _input_flag(
    runner: Runner, case: ToolCase, seen: Failure | None, sought: Sequence[Failure]
) -> str | None:
    """The flag that names the IR's dialect, if an old release has failed for want of it."""
    if not seen or seen.stage is not Stage.COMPILE:
        return None
    if any(matching.is_shown(claim) and same_bug(claim, seen) for claim in sought):
        return None
    return project_of(case.command.tool).input_flag(case.command, case.program, runner.toolchain)


def _first_port_that_parses(
    runner: Runner, case: ToolCase
) -> tuple[ToolCase, tuple[str, ...]] | None:
    if case.program.stat().st_size > _LARGEST_TO_PORT:
        return None
    path = process.lasting_scratch() / case.program.name
    for port in project_of(case.command.tool).ports(decode(case.program.read_bytes()) or ""):
        path.write_text(port.text, encoding="utf-8")
        if not runner.rejection(path, case.first):
            return replace(case, program=path), port.notes
    return None


def _obstacle(outcome: Outcome) -> Cause | None:
    return outcome.failure.cause if isinstance(outcome, CannotRun) else None


class Result(StrEnum):
    """How one run stands to the failure that is sought."""

    SAME = "same"
    DIFFERENT = "different"
    PASSES = "passes"
    CANNOT_RUN = "cannot-run"


@dataclass(frozen=True)
class Occurrence(Generic[Case_co]):
    """A failure that we have seen. `original` is the case before it was fitted to the toolchain."""

    runner: Runner
    original: Case
    case: Case_co
    outcome: Failed

    @property
    def failure(self) -> Failure:
        return self.outcome.failure

    def of_ir(self) -> "Occurrence[ToolCase] | None":
        """The same, unless it is a script's."""
        return cast("Occurrence[ToolCase]", self) if isinstance(self.case, ToolCase) else None


@dataclass(frozen=True)
class Attempt:
    """A run and its result. `original` is the case before it was fitted to the toolchain."""

    runner: Runner
    original: Case
    case: Case
    outcome: Outcome
    result: Result
    notes: tuple[str, ...] = ()
    was_ported: bool = False
    is_quoted: bool = False
    """Whether it is the `same` only because the report has some error of its log."""
    is_guess: bool = False
    """Whether we put its case together, and the report does not show it as the one that fails."""

    @property
    def version(self) -> str:
        return self.runner.toolchain.version

    @property
    def failure(self) -> Failure | None:
        return self.outcome.failure

    @property
    def argv(self) -> list[str]:
        """The command, which of several steps is the one that failed."""
        failing = self.outcome.plain if isinstance(self.outcome, Failed) else None
        case = failing or self.case
        return case.argv(self.original.program.name, output_name(case.command))

    @property
    def omitted(self) -> tuple[str, ...]:
        """What of the user's command or test was not carried out."""
        return _omitted(self.case, self.outcome)

    @property
    def occurrence(self) -> Occurrence[Case] | None:
        """The failure that was looked for, if this run shows it."""
        if self.result is Result.SAME and isinstance(self.outcome, Failed):
            return Occurrence(self.runner, self.original, self.case, self.outcome)
        return None

    @property
    def obstacle(self) -> Cause | None:
        """Why it cannot run, if it cannot."""
        return _obstacle(self.outcome) if self.result is Result.CANNOT_RUN else None

    @property
    def machine_fault(self) -> str | None:
        """What the machine did to keep this run from an answer, if anything."""
        failure = self.failure
        return f"{failure.message}." if failure and failure.cause is Cause.MACHINE else None


def attempt(
    runner: Runner, case: Case, sought: Sequence[Failure], *, fit: bool = True, words: str = ""
) -> Attempt:
    """Runs the case. With `fit`, flags and IR that this toolchain rejects are translated.

    `words` are those of the report, in which the run's own errors are looked for too.
    """
    try:
        if isinstance(case, ScriptCase):
            made = script_attempt(runner, case, run_script(runner, case), sought)
        else:
            made = _tool_attempt(runner, case, sought, fit=fit)
    except MachineError as fault:
        outcome = outcomes.cannot_run(Stage.COMPILE, Cause.MACHINE, str(fault).rstrip("."))
        made = Attempt(runner, case, case, outcome, Result.CANNOT_RUN)
    # A failure that no claim matches is still the reported one, if the report has its words.
    if words and isinstance(failed := made.outcome, Failed):
        notes = matching.notes_if_in_report(failed, sought, words)
        if notes is not None:
            is_quoted = not matching.is_claimed(failed.failure, sought)
            made = replace(made, result=Result.SAME, notes=made.notes + notes, is_quoted=is_quoted)
    seen = signature_of(made.failure) if made.failure else "no failure"
    _log.debug("%s on %s: %s", made.result, runner.toolchain.description, seen)
    return made


def _tool_attempt(
    runner: Runner, case: ToolCase, sought: Sequence[Failure], *, fit: bool
) -> Attempt:
    if fit and any(claim.cause in REFUSALS for claim in sought):
        # Fitting the case would take away the very thing that is complained of.
        as_given = _tool_attempt(runner, case, sought, fit=False)
        if as_given.result is Result.SAME:
            return as_given
    fitted = _with_steps_for(case, sought)
    if fit:
        fitted, outcome, notes = _run_fitted(runner, fitted, sought)
    else:
        outcome, notes = execute(runner, fitted, sought), ()
    outcome = matching.with_claimed_refusal(outcome, sought)
    if not isinstance(outcome, Failed) and not (case.call and case.call.expect):
        fitted, outcome = matching.with_pasted_results(runner, fitted, sought) or (fitted, outcome)
    notes += (*outcome.notes, *_stopped_elsewhere(outcome.failure, sought))
    result = _result(fitted, outcome, sought)
    return Attempt(runner, case, fitted, outcome, result, notes, fitted.program != case.program)


def with_run_time_stack(seen: Occurrence[ToolCase]) -> Occurrence[ToolCase]:
    return replace(seen, outcome=with_stack(seen.runner, seen.case, seen.outcome))


def script_attempt(
    runner: Runner, case: ScriptCase, outcome: Outcome, sought: Sequence[Failure]
) -> Attempt:
    """Judges a run of a script. Its failure may be of any stage, so a claim's tells nothing."""
    if failure := outcome.failure:
        sought = [replace(claim, stage=failure.stage) for claim in sought]
        is_logged = any(claim.message and same_bug(claim, failure) for claim in sought)
        if not is_logged and (obstacle := as_obstacle(failure, case, is_reported=bool(sought))):
            outcome = CannotRun(obstacle, seconds=outcome.seconds, log=outcome.log, ran=True)
    return Attempt(runner, case, case, outcome, _result(case, outcome, sought))


def repeat(seen: Occurrence[Case], runner: Runner, case: Case | None = None) -> Attempt:
    """Looks for a failure on another toolchain, or in a variant of its case."""
    if runner.limits.seconds is None:
        exceeded = kind_of(seen.failure).exceeded_limits(seen.runner.limits)
        runner = runner.within(exceeded.seconds or _LEAST_PATIENCE + 20 * seen.outcome.seconds)
    case = case or seen.original
    if isinstance(case, ToolCase):
        # The failure was seen without what the case omits, so a pass without it counts.
        call = case.call if seen.failure.stage is not Stage.COMPILE else None
        case = replace(case, call=call and replace(call, omitted=()), omitted=())
    blamed = partial(_failing_pass, seen.runner, seen.case, seen.failure)
    return look_for(seen.failure, runner, case, blamed)


def look_for(
    known: Failure, runner: Runner, case: Case, blamed: Callable[[], str | None], runs: int = 1
) -> Attempt:
    """Runs the case for a failure that was seen on some build, until it fails or `runs` are up.

    `blamed` gives the pass that failed on that build.
    """
    for _ in range(runs):
        if (again := attempt(runner, case, [known])).failure:
            break
    if again.result is not Result.DIFFERENT or not again.failure or known.stage is Stage.SCRIPT:
        return again
    name = blamed() if shares_a_phrase(known, again.failure) else None
    if name and name == _failing_pass(runner, again.case, again.failure):
        note = "The message is worded differently, but comes from the same pass."
        return replace(again, result=Result.SAME, notes=(*again.notes, note))
    return again


def _with_steps_for(case: ToolCase, sought: Sequence[Failure]) -> ToolCase:
    """With the run step and the reference that it takes to see these failures, and no more."""
    if sought and all(matching.is_shown(each) and each.stage is Stage.COMPILE for each in sought):
        return replace(case, call=None)
    at_run_time = [each for each in sought if each.stage is Stage.RUN]
    if not at_run_time or not makes_module(case.command):
        return case
    call = case.call or Call()
    if not (call.reference or call.expect) and any(kinds.is_wrong_result(f) for f in at_run_time):
        call = replace(call, reference=other_cpu_targets(case.command)[0])
    return replace(case, call=call)


def _omitted(case: Case, outcome: Outcome) -> tuple[str, ...]:
    return (*case.omitted, *(outcome.omitted if isinstance(outcome, Passed) else ()))


def _result(case: Case, outcome: Outcome, sought: Sequence[Failure]) -> Result:
    """The only place that says "passes", and it never does for a run that left something out."""
    passes = Result.CANNOT_RUN if _omitted(case, outcome) else Result.PASSES
    if isinstance(outcome, Passed):
        return passes
    seen = outcome.failure
    if isinstance(outcome, CannotRun):
        compiling_is_enough = sought and all(each.stage is Stage.COMPILE for each in sought)
        return passes if compiling_is_enough and seen.stage is Stage.RUN else Result.CANNOT_RUN
    return Result.SAME if not sought or matching.is_claimed(seen, sought) else Result.DIFFERENT


def _stopped_elsewhere(seen: Failure | None, sought: Sequence[Failure]) -> tuple[str, ...]:
    if not kinds.is_at_a_limit(seen) or not seen.pass_name:
        return ()
    passes = [each.pass_name for each in sought if each.pass_name and same_bug(each, seen)]
    if not passes or seen.pass_name in passes:
        return ()
    return (f"At the limit it was in {seen.pass_name}, not in {passes[0]}.",)


def _failing_pass(runner: Runner, case: Case, failure: Failure) -> str | None:
    return trace(runner, case, failure).pass_name if isinstance(case, ToolCase) else None
