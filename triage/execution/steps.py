"""Takes a case through all its steps: compile, then check or run."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage import process
from triage.execution.calls import make_calls
from triage.failure.model import Cause, Failure, Stage
from triage.kinds.not_started import cannot_run
from triage.kinds.sameness import same_bug
from triage.kinds.table import kind_of, outcome_of
from triage.kinds.wrong_result import wrong_result
from triage.model.case import ToolCase
from triage.model.command import Command
from triage.model.outcome import Failed, Outcome
from triage.projects.iree.tools import UNPACKED_DISPATCHES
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
        if case.checks:
            failure = _checked(runner, folder / MODULE, case.program, case.checks)
            return outcome_of(failure, compiled.seconds, compiled.log)
        if not case.call:
            return compiled
        module = Compiled(runner, case.program, case.command, folder, runner.outline(case))
        outcome = make_calls(module, case.call)
        return replace(outcome, seconds=max(outcome.seconds, compiled.seconds))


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


def _checked(runner: Runner, output: Path, program: Path, checks: Command) -> Failure | None:
    """What FileCheck says of the compile step's output."""
    argv = [sys.executable, "-m", "filecheck", str(program), *checks.flags]
    if (finished := runner.start(argv, stdin=output)).succeeded:
        return None
    log = (finished.stderr + finished.stdout).strip()
    if not (error := re.search(r":\d+: error: (.*)", log)):
        return cannot_run(Stage.COMPILE, Cause.BAD_FLAG, f"FileCheck: {log[-200:]}").failure
    return wrong_result(f"FileCheck: {error[1]}", Stage.COMPILE)
