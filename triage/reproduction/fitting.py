"""Runs a case on a release that it was not written for: with its flags and its IR fitted."""

from collections.abc import Sequence
from dataclasses import replace

from triage.core.case import ToolCase
from triage.core.command import flag_name
from triage.core.failure.model import Cause, Failure, Stage
from triage.core.kinds.table import kind_of, outcome_of, same_bug
from triage.core.outcome import CannotRun, Outcome
from triage.execution.runner import Runner
from triage.execution.steps import execute
from triage.projects.table import project_of
from triage.sources.text.ir_blocks import function_names
from triage.system import process
from triage.system.files import decode

_LARGEST_TO_PORT = 64 << 20


def run_fitted(
    runner: Runner, case: ToolCase, sought: Sequence[Failure]
) -> tuple[ToolCase, Outcome, tuple[str, ...]]:
    """The case as it was run, its outcome, and a note for each change."""
    project = project_of(case.command.tool)
    command, changes = project.fitted(case.command, runner.toolchain)
    notes = [f"Translated: {change}." for change in changes]
    if case.call and project.runtime:
        # The run step translates for itself, after it has added its own flags.
        changes = project.fitted(project.runtime.command_of(case.call), runner.toolchain)[1]
        notes += [f"Translated: {change}." for change in changes]
    before = [project_of(each.tool).fitted(each, runner.toolchain) for each in case.before]
    notes += [f"Translated: {change}." for _, changes in before for change in changes]
    case = replace(case, before=tuple(fitted for fitted, _ in before), command=command)
    case = _with_function(runner, case)
    outcome = _unless_stale(runner, case, execute(runner, case, sought), sought)
    is_stale = isinstance(outcome, CannotRun) and outcome.failure.cause is Cause.BAD_IR
    ported = _first_port_that_parses(runner, case) if is_stale else None
    # A release with no printer cannot check a port, and its error would be about our text.
    if ported and _cause(again := execute(runner, ported[0])) is not Cause.BAD_IR:
        case, outcome = ported[0], again
        notes += [f"Ported the IR: {note}." for note in ported[1]]
    if flag := _input_flag(runner, case, outcome.failure, sought):
        command = project.fitted(command.setting(flag), runner.toolchain)[0]
        case = replace(case, command=command)
        outcome = execute(runner, case, sought)
        added = f"{flag_name(flag)}={command.value(flag_name(flag))}"
        notes.append(f"Translated: {added} was added, since this release does not detect it.")
    if _cause(outcome) is Cause.NO_TARGET and project.targets and not project.target_of(command):
        command = project.fitted(project.targets[0].applied_to(command), runner.toolchain)[0]
        case = replace(case, command=command)
        outcome = execute(runner, case)
        notes.append(f"No target is named, so {project.targets[0].name} was used.")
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
    if not seen or seen.stage is not Stage.COMPILE or not kind_of(seen).is_fatal:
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
    if any((claim.message or claim.frames) and same_bug(claim, seen) for claim in sought):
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


def _cause(outcome: Outcome) -> Cause | None:
    return outcome.failure.cause if outcome.failure else None
