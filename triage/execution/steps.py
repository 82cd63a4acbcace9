"""Takes a case through all its steps: compile, then check or run."""

from collections.abc import Sequence
from dataclasses import replace

from triage import process
from triage.execution.calls import make_calls
from triage.execution.check_dialect import has_checks, run_checks
from triage.execution.file_check import file_checked
from triage.failure.model import Failure
from triage.kinds.sameness import same_bug
from triage.kinds.table import kind_of, outcome_of
from triage.model.call import Call
from triage.model.case import ToolCase
from triage.model.outcome import Failed, Outcome, Passed
from triage.projects.iree.tools import CHECKER, UNPACKED_DISPATCHES
from triage.runner import MODULE, Runner
from triage.runtime.compiled import Compiled


def execute(runner: Runner, case: ToolCase, sought: Sequence[Failure] = ()) -> Outcome:
    """Runs the case. IR that was never valid cannot run, unless its error is what is `sought`."""
    with process.scratch() as folder:
        compiled = runner.compile(case.program, case.command, folder)
        if failure := compiled.failure:
            if any(claim.message and same_bug(claim, failure) for claim in sought):
                return compiled
            invalid = invalidity(runner, case, failure)
            return outcome_of(invalid or failure, compiled.seconds, compiled.log)
        if case.call:
            module = Compiled(runner, case.program, case.command, folder, runner.outline(case))
            outcome = _run_step(module, case, case.call)
        elif case.checks:
            outcome = file_checked(runner, case, case.checks, folder / MODULE)
        else:
            return compiled
        return replace(outcome, seconds=max(outcome.seconds, compiled.seconds))


def _run_step(module: Compiled, case: ToolCase, call: Call) -> Outcome:
    if case.checks:
        if (ran := module.run(call)).failure:
            return ran
        (printed := module.folder / "printed").write_text(ran.log, encoding="utf-8")
        checked = file_checked(module.runner, case, case.checks, printed)
        outcome = replace(checked, ran=True, call=ran.call)
        return replace(outcome, omitted=call.omitted) if isinstance(outcome, Passed) else outcome
    # iree-run-module skips every check without a word.
    is_open = not (call.expect or call.inputs or call.before or call.launcher.tool)
    if call.launcher.name == CHECKER or (is_open and has_checks(module.outline)):
        return run_checks(module, call)
    return make_calls(module, call)


def invalidity(runner: Runner, case: ToolCase, failure: Failure) -> Failure | None:
    """The error that the input gives before any pass has run, if `failure` may be that."""
    # A test of diagnostics may be invalid on purpose.
    if not kind_of(failure).is_said_by_verifiers or case.command.has("--verify-diagnostics"):
        return None
    return runner.rejection(case.program, case.command)


def with_stack(runner: Runner, case: ToolCase, failed: Failed) -> Failed:
    """A run-time crash with its stack, if a debugger can get one. Other failures as they are."""
    failure = failed.failure
    if not (failed.call and kind_of(failure).is_fatal) or failure.frames:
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
