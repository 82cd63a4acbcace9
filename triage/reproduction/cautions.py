"""Reasons to think that a failure is not the fault of the program's compilation."""

from collections.abc import Iterator

from triage.execution.steps import invalidity
from triage.failure.model import Failure, Stage
from triage.kinds.sameness import same_bug
from triage.kinds.table import kind_of
from triage.model.case import ToolCase
from triage.model.command import Command
from triage.projects.iree.targets import is_about_targets, is_needed_by_target, target_of
from triage.projects.iree.tools import COMPILER, SIMPLEST_PROGRAM
from triage.projects.iree.translate import translate
from triage.reproduction.attempts import Occurrence
from triage.runtime.entry import unchecked_indexing


def cautions(seen: Occurrence[ToolCase]) -> Iterator[str]:
    """Each in a sentence or two."""
    runner, case, failure = seen.runner, seen.case, seen.failure
    if invalidity(runner, case, failure):
        yield "The error comes from verifying the input, before any pass has run."
    if kind_of(failure).is_runaway:
        return
    if failure.stage is not Stage.RUN:
        yield from _of_the_architecture(seen)
    elif (module := runner.outline(case)) and (ops := unchecked_indexing(module)):
        yield (
            f"The input may itself read out of bounds: {ops[0].name} does not check its indices, "
            "and a select after it does not undo the read. Check the index values first."
        )


def _of_the_architecture(seen: Occurrence[ToolCase]) -> Iterator[str]:
    command, target = seen.case.command, target_of(seen.case.command)
    flags = tuple(filter(is_about_targets, command.flags))
    if not target or set(flags) <= set(target.applied_to(Command(COMPILER)).flags):
        return

    def failure_with(flags: tuple[str, ...]) -> Failure | None:
        fitted = translate(Command(COMPILER, flags), seen.runner.toolchain)[0]
        return seen.runner.compile_text(SIMPLEST_PROGRAM, fitted)[0].failure

    if all(map(is_needed_by_target, flags)) and not target.default_architecture:
        return
    if same_bug(seen.failure, failure_with(flags)):
        usual = target.applied_to(Command(COMPILER)).flags
        cure = "" if failure_with(usual) else f" It compiles with {' '.join(usual)}."
        yield f"The flags are the cause: a plain sum of two tensors fails the same way.{cure}"
