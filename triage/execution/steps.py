"""Takes a case through its steps, as they were written."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage.core import outcome as outcomes
from triage.core.case import Call, Ending, ToolCase
from triage.core.kinds import table as kinds
from triage.core.kinds.table import kind_of, outcome_of, same_bug
from triage.core.outcome import CannotRun, Cause, Failed, Failure, Outcome, Passed, Stage
from triage.execution.calls import has_checks, make_calls, run_checks
from triage.execution.file_check import file_checked
from triage.execution.runner import MODULE, PRINTED, Runner
from triage.execution.runtime.compiled import Compiled
from triage.projects.iree.tools import CHECKER, UNPACKED_DISPATCHES
from triage.system import process

_NEVER_STARTED = (Cause.NO_TOOL, Cause.NO_DEVICE, Cause.NOT_ALLOWED, Cause.MACHINE)


def execute(runner: Runner, case: ToolCase, sought: Sequence[Failure] = ()) -> Outcome:
    """Runs the case. IR that was never valid cannot run, unless its error is what is `sought`."""
    runner.trust.admit(case)
    program, earlier = case.program, list[Outcome]()
    for command in case.before:
        step, folder = ToolCase(program, command), process.lasting_scratch()
        if (outcome := _compiled(runner, step, folder, sought)).failure:
            return _of_several_steps(case, step, outcome, earlier)
        program, earlier = (folder / MODULE).rename(folder / "piped.mlir"), [*earlier, outcome]
    last = replace(case, program=program, before=())
    with process.scratch() as folder:
        outcome = _last_steps(runner, case, last, folder, sought)
    return _of_several_steps(case, last, outcome, earlier) if earlier else outcome


def _of_several_steps(
    case: ToolCase, step: ToolCase, outcome: Outcome, earlier: Sequence[Outcome]
) -> Outcome:
    """The outcome of the case, given that of the `step` that ended it, after the `earlier` ones."""
    notes = outcome.notes
    if earlier:
        command = case.before[len(earlier) - 1]
        source = shlex.join([command.tool, *command.flags])
        notes = (f"{step.command.tool} read the output of {source}.", *notes)
    seconds = max(each.seconds for each in (*earlier, outcome))
    if earlier and isinstance(outcome, CannotRun) and outcome.failure.cause is Cause.BAD_IR:
        # One tool cannot read what the other has printed, so it takes both to show the bug.
        return Failed(
            outcomes.as_bug(outcome.failure), seconds=seconds, log=outcome.log, notes=notes
        )
    if isinstance(outcome, Failed) and not is_of_the_test(step, outcome.failure):
        alone = replace(step, checks=None, ends=Ending.SUCCESS)
        outcome = replace(outcome, plain=outcome.plain or alone)
    return replace(outcome, seconds=seconds, notes=notes)


def is_of_the_test(case: ToolCase, failure: Failure) -> bool:
    """Whether every tool works, and what fails is the test's CHECK lines or its `not`."""
    expects = case.checks or case.ends is not Ending.SUCCESS
    return bool(expects) and kinds.is_wrong_result(failure)


def _compiled(runner: Runner, step: ToolCase, folder: Path, sought: Sequence[Failure]) -> Outcome:
    piping = replace(runner, piped_to=None if step.call else step.checks)
    outcome = piping.compile(step.program, step.command, folder)
    failure = outcome.failure
    if not failure or any(claim.message and same_bug(claim, failure) for claim in sought):
        return outcome
    invalid = invalidity(runner, step, failure)
    return outcome_of(invalid or failure, outcome.seconds, outcome.log)


def _last_steps(
    runner: Runner, case: ToolCase, last: ToolCase, folder: Path, sought: Sequence[Failure]
) -> Outcome:
    """Compiles, calls and checks. `last` is the case from its last compile step on."""
    compiled = outcome = _compiled(runner, last, folder, sought)
    if case.call:
        if compiled.failure:
            return compiled
        module = Compiled(runner, last.program, last.command, folder, runner.outline(last))
        outcome = _called(module, last, case.call)
    ended = _as_expected(outcome, case)
    if case.checks and not ended.failure:
        checked = file_checked(runner, case, case.checks, folder / PRINTED)
        if checked.failure and isinstance(outcome, CannotRun):
            return outcome  # The error that was asked for is not this refusal.
        ended = replace(checked, ran=ended.ran, call=ended.call, seconds=ended.seconds)
    if isinstance(ended, Passed) and case.call and not last.is_plain:
        ended = replace(ended, omitted=case.call.omitted)
    return replace(ended, seconds=max(ended.seconds, compiled.seconds))


def _as_expected(outcome: Outcome, case: ToolCase) -> Outcome:
    """The outcome of a step that is expected to end as the case says."""
    failure = outcome.failure
    if case.ends is Ending.SUCCESS or (failure and failure.cause in _NEVER_STARTED):
        return outcome
    ending = kind_of(failure).ending() if failure else Ending.SUCCESS
    if ending is case.ends:
        note = f"It ends with the {case.ends} that `not` asks for."
        return Passed(seconds=outcome.seconds, ran=outcome.ran, call=outcome.call, notes=(note,))
    if ending in (None, Ending.CRASH) or isinstance(outcome, CannotRun):
        return outcome
    stage, how = Stage.RUN if case.call else Stage.COMPILE, "fails" if failure else "succeeds"
    message = f"`not` asks for {'a crash' if case.ends is Ending.CRASH else 'an error'}"
    return Failed(
        outcomes.wrong_result(f"{message}, but the {stage} step {how}", stage), log=outcome.log
    )


def _called(module: Compiled, case: ToolCase, call: Call) -> Outcome:
    if not case.is_plain:
        ran = module.run(call)
        (module.folder / PRINTED).write_text(ran.log, encoding="utf-8")
        return ran
    # iree-run-module skips every check without a word.
    is_open = not (call.expect or call.inputs or call.before or call.launcher.tool)
    if call.launcher.name == CHECKER or (is_open and has_checks(module.outline)):
        return run_checks(module, call)
    return make_calls(module, call)


def invalidity(runner: Runner, case: ToolCase, failure: Failure) -> Failure | None:
    """The error that the input gives before any pass has run, if `failure` may be that."""
    is_possible = kinds.is_diagnostic(failure)
    return runner.rejection(case.program, case.first) if is_possible else None


def with_stack(runner: Runner, case: ToolCase, failed: Failed) -> Failed:
    """A run-time crash with its stack, if a debugger can get one. Other failures as they are."""
    failure = failed.failure
    if not (failed.call and kinds.is_crash(failure)) or failure.frames or case.before:
        return failed
    # Dispatches have names only in a system library, which takes a system linker to make.
    for command in (case.command.setting(UNPACKED_DISPATCHES), case.command):
        with process.scratch() as folder:
            if runner.compile(case.program, command, folder).failure:
                continue
            module = Compiled(runner, case.program, command, folder, runner.outline(case))
            if frames := module.stack(failed.call):
                return replace(failed, failure=replace(failure, frames=frames))
    return failed
