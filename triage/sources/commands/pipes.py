"""Pipes between tools, and crash reproducers, as the single commands that they amount to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reducers.mlir import strings
from triage.core.command import Command, flag_name
from triage.projects.iree.tools import COMPILE_FROM, COMPILE_TO, COMPILER, OPTIMIZER
from triage.sources.commands.placing import only_matching
from triage.sources.commands.steps import FILECHECK, Step

PIPELINE = "--pass-pipeline"
RUN_REPRODUCER = "--run-reproducer"

_REPRODUCER = re.compile(rf'mlir_reproducer: \{{\s*pipeline: "({strings.CONTENT})"([^}}]{{0,300}})')
_NOT_A_PASS = re.compile(r"--(?:mlir-|split-input|verify-|allow-unreg|emit-bytecode|no-implicit)")
_ON_MODULE = re.compile(r"\s*builtin\.module\((.*)\)\s*", re.DOTALL)


def reproducer_command(program: str) -> Command | None:
    """What `--run-reproducer` would do, spelled out so that it can be checked and reduced."""
    if not (found := _REPRODUCER.search(program)):
        return None
    flags = [f"{PIPELINE}={strings.unescaped(found[1])}"]
    flags += ["--mlir-disable-threading"] if "disable_threading: true" in found[2] else []
    flags += ["--verify-each=false"] if "verify_each: false" in found[2] else []
    return Command(OPTIMIZER, tuple(flags))


def joined(steps: Sequence[Step]) -> list[Step]:
    """The steps with each one that reads another's output folded into that one."""
    result: list[Step] = []
    for step in steps:
        if step.command.tool.lower() == FILECHECK.lower():
            if result and _checks_output_of(result[-1], step):
                result[-1] = replace(result[-1], end=step.end, checks=only_matching(step.command))
            elif result:
                lack = f"FileCheck was not applied to the output of {result[-1].command.tool}."
                result[-1] = replace(result[-1], lacks=(*result[-1].lacks, lack))
        elif (earlier := _producer(result, step)) and not earlier.is_run and not step.is_run:
            position = result.index(earlier)
            kept = [] if step.follows else [earlier]
            result[position : position + 1] = kept
            result += _after(earlier, step)
        else:
            result.append(step)
    return result


def _checks_output_of(step: Step, filecheck: Step) -> bool:
    """Whether FileCheck holds just what `step` prints against the CHECK lines of its input."""
    is_plain = not (step.checks_errors or filecheck.checks_errors)
    return filecheck.follows and is_plain and filecheck.input in (None, "%s", step.input)


def _producer(earlier: Sequence[Step], step: Step) -> Step | None:
    if step.follows and not (step.input and step.input != "%s" and not step.is_run):
        return next(reversed(earlier), None)
    writers = (other for other in reversed(earlier) if other.output and other.output == step.input)
    return next(writers, None)


def _after(first: Step, second: Step) -> Iterator[Step]:
    start = first.start if second.follows else second.start
    second = replace(
        second, start=start, input=first.input, program=first.program, piped=first.piped
    )
    if command := _as_one(first.command, second.command):
        note = f"{first.command.tool} and the {second.command.tool} after it were run as one."
        notes = (*first.notes, *second.notes, note)
        yield replace(second, command=command, feed=first.feed, notes=notes)
        return
    if not first.feed:
        notes, lacks = (*first.notes, *second.notes), (*first.lacks, *second.lacks)
        yield replace(second, feed=first.command, notes=notes, lacks=lacks)
        return
    lack = f"{second.command.tool} could not be given the output of {first.command.tool}."
    if second.follows:
        yield replace(first, lacks=(*first.lacks, lack))
    if second.command.tool == COMPILER and not second.command.has(COMPILE_FROM):
        yield replace(second, lacks=(*second.lacks, lack))


def _as_one(first: Command, second: Command) -> Command | None:
    if first.tool == second.tool == COMPILER:
        flags = (*first.without(COMPILE_TO).flags, *second.without(COMPILE_FROM).flags)
        return Command(COMPILER, tuple(dict.fromkeys(flags)))
    if first.tool != COMPILER and not _passes(first):
        return second
    if second.tool != COMPILER and not _passes(second):
        return first.without("--emit-bytecode")
    if first.tool != second.tool:
        return None
    settings = dict.fromkeys(filter(_NOT_A_PASS.match, (*first.flags, *second.flags)))
    passes = [*_passes(first), *_passes(second)]
    if any(flag_name(flag) == PIPELINE for flag in passes):
        passes = [f"{PIPELINE}=builtin.module({','.join(map(_in_pipeline, passes))})"]
    return Command(first.tool, (*passes, *settings))


def _passes(command: Command) -> list[str]:
    return [flag for flag in command.flags if not _NOT_A_PASS.match(flag)]


def _in_pipeline(flag: str) -> str:
    name, _, value = flag.partition("=")
    if name != PIPELINE:
        return name[2:] + (f"{{{value}}}" if value else "")
    inner = _ON_MODULE.fullmatch(value)
    return inner[1] if inner else value
