"""Joins the commands that read each other's output into the steps of one case."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reducers.mlir import types
from triage.core.case import Command, Ending, FileCheck
from triage.execution.file_check import only_matching
from triage.projects.iree.tools import OPTIMIZER
from triage.sources.commands.steps import (
    CHECKED_FILE,
    FILECHECK,
    FlagFile,
    PastedCommand,
    find_steps,
)
from triage.sources.text.document import Document

PIPELINE = "--pass-pipeline"
RUN_REPRODUCER = "--run-reproducer"

_REPRODUCER = re.compile(rf'mlir_reproducer: \{{\s*pipeline: "({types.CONTENT})"([^}}]{{0,300}})')


def reproducer_command(program: str) -> Command | None:
    """What `--run-reproducer` would do, spelled out so that it can be checked and reduced."""
    if not (found := _REPRODUCER.search(program)):
        return None
    flags = [f"{PIPELINE}={types.unescaped(found[1])}"]
    flags += ["--mlir-disable-threading"] if "disable_threading: true" in found[2] else []
    flags += ["--verify-each=false"] if "verify_each: false" in found[2] else []
    return Command(OPTIMIZER, tuple(flags))


def find_cases(document: Document, flag_file: FlagFile, compilers: str) -> list[PastedCommand]:
    """The steps that end a case, each with those that come before it, and with its FileCheck."""
    result: list[PastedCommand] = []
    for step in find_steps(document, flag_file, compilers):
        if step.command.tool == FILECHECK:
            _add_checks(result, step)
        elif not step.is_run and (earlier := _producer(result, step)) and not earlier.is_run:
            if step.follows:
                result.remove(earlier)
            result.append(_after(earlier, step))
        else:
            result.append(step)
    return result


def _add_checks(steps: list[PastedCommand], filecheck: PastedCommand) -> None:
    """Gives FileCheck to the step whose output it reads."""
    file = filecheck.command.value(CHECKED_FILE)
    reading = replace(filecheck, input=file, follows=filecheck.follows and not file)
    step = _producer(steps, reading)
    is_plain = filecheck.ends is Ending.SUCCESS and not (step and step.is_run and file)
    if not (step and is_plain and filecheck.input in (None, "%s", step.input)):
        for at in range(len(steps))[-1:]:
            lack = f"FileCheck was not applied to the output of {steps[at].command.tool}."
            steps[at] = replace(steps[at], lacks=(*steps[at].lacks, lack))
        return
    sees_output = bool(file) or step.output in (None, "-")
    checks = FileCheck(only_matching(filecheck.command.flags), sees_output, step.joins_errors)
    checked = replace(step, checks=checks, end=step.end if file else filecheck.end)
    at = steps.index(step)
    steps[at : at + 1] = [step, checked] if step.checks else [checked]


def _producer(earlier: Sequence[PastedCommand], step: PastedCommand) -> PastedCommand | None:
    if step.follows and not step.input:
        return next(reversed(earlier), None)
    writers = (other for other in reversed(earlier) if other.output and other.output == step.input)
    return next(writers, None)


def _after(first: PastedCommand, second: PastedCommand) -> PastedCommand:
    lacks = (*first.lacks, *second.lacks)
    if first.ends is not Ending.SUCCESS or (second.follows and first.output not in (None, "-")):
        lacks += (f"{second.command.tool} was not given just what {first.command.tool} prints.",)
    return replace(
        second,
        start=first.start if second.follows else second.start,
        input=first.input,
        program=first.program,
        piped=first.piped,
        before=(*first.before, first.command),
        notes=(*first.notes, *second.notes),
        lacks=lacks,
    )
