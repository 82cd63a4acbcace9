"""Takes a case through all its steps: compile, then FileCheck or run."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage.core.call import Call
from triage.core.case import ToolCase
from triage.core.command import Command
from triage.core.failure.model import Cause, Failure, Stage
from triage.core.kinds.not_started import cannot_run
from triage.core.kinds.table import kind_of, outcome_of, same_bug
from triage.core.kinds.wrong_result import wrong_result
from triage.core.outcome import Failed, Outcome, Passed
from triage.execution.calls import make_calls
from triage.execution.check_dialect import has_checks, run_checks
from triage.execution.references.target import other_cpu_targets
from triage.execution.runner import MODULE, Runner
from triage.execution.runtime.compiled import Compiled
from triage.projects.iree.tools import CHECKER, UNPACKED_DISPATCHES
from triage.projects.mlir_driver import SPLIT, split_at, splits_of
from triage.system import process


def file_checked(runner: Runner, case: ToolCase, checks: Command, output: Path) -> Outcome:
    """What FileCheck says of `output`. A failure names its line, and its split if there are any."""
    argv = [sys.executable, "-m", "filecheck", str(case.program), *checks.flags]
    if (finished := runner.start(argv, stdin=output)).succeeded:
        return Passed(True)
    log = (finished.stderr + finished.stdout).strip()
    stage = Stage.RUN if case.call else Stage.COMPILE
    if not (error := re.search(r":(\d+): error: (.*)", log)):
        return cannot_run(stage, Cause.BAD_FLAG, f"FileCheck: {log[-200:]}")
    line, splits, plain, where = int(error[1]), splits_of(case.program, case.command), None, ""
    if len(splits) > 1:
        at = split_at(splits, line)
        (program := process.lasting_scratch() / case.program.name).write_bytes(splits[at])
        plain = replace(case, program=program, command=case.command.without(SPLIT))
        where = f", in split {at + 1} of {len(splits)}"
    elif case.call:  # Another target may know what the CHECK lines do.
        reference = other_cpu_targets(case.command)[0]
        plain = replace(case, checks=None, call=replace(case.call, reference=reference))
    failure = wrong_result(f"FileCheck fails at line {line}{where}: {error[2]}", stage)
    return Failed(failure, plain=plain)


def execute(runner: Runner, case: ToolCase, sought: Sequence[Failure] = ()) -> Outcome:
    """Runs the case. IR that was never valid cannot run, unless its error is what is `sought`."""
    runner.trust.admit(case)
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
