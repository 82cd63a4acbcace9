"""Holds what a step printed against the CHECK lines of its test."""

import re
import sys
from dataclasses import replace
from pathlib import Path

from triage import process
from triage.failure.model import Cause, Stage
from triage.kinds.not_started import cannot_run
from triage.kinds.wrong_result import wrong_result
from triage.model.case import ToolCase
from triage.model.command import Command
from triage.model.outcome import Failed, Outcome, Passed
from triage.references.target import other_cpu_targets
from triage.runner import Runner
from triage.toolchain.splits import SPLIT, split_at, splits_of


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
