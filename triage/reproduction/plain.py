"""Turns the failure of a whole test into that of one command, which can be taken apart."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from triage.core.case import Case, Command, Ending, ToolCase, flag_name
from triage.execution.steps import is_of_the_test
from triage.projects.table import project_of
from triage.reproduction.attempts import Occurrence, attempt
from triage.sources.commands.pipes import PIPELINE
from triage.system.errors import MachineError, TriageError

C = TypeVar("C", Case, ToolCase)

_NOT_A_PASS = re.compile(r"--(?:mlir-|split-input|verify-|allow-unreg|emit-bytecode|no-implicit)")
_ON_MODULE = re.compile(r"\s*builtin\.module\((.*)\)\s*", re.DOTALL)


def as_plain(seen: Occurrence[C]) -> Occurrence[C]:
    """The same failure in one step, split, function or call, if a run confirms that.

    A failure that takes several steps, such as one in a printer, stays as it is.
    """
    for plain in _plainer(seen):
        again = attempt(seen.runner, plain, [seen.failure], fit=False)
        if again.machine_fault:
            raise MachineError(again.machine_fault, "")
        if again.occurrence:
            return as_plain(Occurrence(again.runner, plain, plain, again.occurrence.outcome))
    if seen.outcome.plain:
        raise TriageError(
            f"The test fails ({seen.failure.message or seen.failure.kind}), but the part that "
            "fails does not do so alone, with its results returned and compared.",
            "Give --against a build that is right, or give --test a script that runs the test.",
        )
    return seen


def as_one_command(seen: Occurrence[ToolCase]) -> Occurrence[ToolCase]:
    """As `as_plain`, for the verbs that can do nothing with several steps."""
    if (case := (seen := as_plain(seen)).case).before:
        raise TriageError(
            f"It fails only when {case.command.tool} reads what {case.before[-1].tool} has "
            "printed, and no single command does.",
            "`iree-triage reduce` keeps all the steps, and finds the op that is printed wrongly.",
        )
    return seen


def _plainer(seen: Occurrence[C]) -> Iterator[ToolCase]:
    """Merged steps come first, since they keep the user's own program."""
    case: Case = seen.case
    if (
        isinstance(case, ToolCase)
        and case.before
        and (command := _merged(*case.before, case.command))
    ):
        merged = replace(case, before=(), command=command)
        plain = replace(merged, checks=None, ends=Ending.SUCCESS)
        yield merged if is_of_the_test(case, seen.failure) else plain
    if seen.outcome.plain:
        yield seen.outcome.plain


def _merged(first: Command, second: Command, *rest: Command) -> Command | None:
    if rest:
        return (both := _merged(first, second)) and _merged(both, *rest)
    project = project_of(second.tool)
    if first.tool == second.tool == project.compiler and (phases := project.phases):
        flags = (*first.without(phases.stop_flag).flags, *second.without(phases.start_flag).flags)
        return Command(first.tool, tuple(dict.fromkeys(flags)))
    if first.tool != project.compiler and not _passes(first):
        return second
    if second.tool != project.compiler and not _passes(second):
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
