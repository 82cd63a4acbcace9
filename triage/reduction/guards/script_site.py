"""Where a script fails. `AssertionError` or a hang alone is too little to tell a bug by."""

import ast
from dataclasses import dataclass
from pathlib import PurePath
from typing import Self

from reducers.python.dependencies import needed_by, spelling, statements
from reducers.python.program import Script
from triage.failure.model import Failure, Frame
from triage.kinds.table import kind_of
from triage.model.case import ScriptCase
from triage.model.outcome import Outcome
from triage.reduction.problem import Guard, Trial

_EXITS = ("sys.exit(", "exit(", "raise SystemExit")


@dataclass(frozen=True)
class Site:
    """The place of a script's failure. Statements are given by their `spelling`."""

    function: tuple[str, str | None] | None = None
    """Where in a library the exception is raised."""
    statement: str | None = None
    """The one that is running."""
    kept: frozenset[str] = frozenset()
    """Those that no candidate may lack."""
    is_check: bool = False

    @classmethod
    def of(cls, script: Script, failure: Failure) -> Self:
        stacks = _running(script, failure)
        if kind_of(failure).is_runaway and stacks:
            # With any part cut out of it, a loop may never end for a reason of our own.
            around = [each for stack in stacks for each in stack]
            loops: list[ast.stmt] = [each for each in around if isinstance(each, ast.While)]
            loops = loops or [each for each in around if isinstance(each, ast.For)]
            stuck = loops[-1] if loops else around[0]
            return cls(None, spelling(stuck), frozenset(map(spelling, statements(stuck))))
        if not kind_of(failure).is_raised:
            return cls()
        is_own = not failure.frames or failure.frames[0].file == ScriptCase.stored_name
        function = None if is_own else _named(failure.frames[0])
        if checks := _failed_checks(script, failure, stacks):
            # A check fails just as well on any other value, so its values must stay what they are.
            kept = frozenset(map(spelling, needed_by(checks, script.syntax)))
            return cls(function, spelling(stacks[0][0]) if stacks else None, kept, is_check=True)
        return cls(function)

    def as_guard(self) -> Guard[Script, ScriptCase]:
        """A guard that a candidate still has this place, and fails there."""
        return Guard("fails in the same place", self._is_in, self._is_that_of)

    def _is_in(self, script: Script) -> bool:
        return not self.kept or self.kept <= set(map(spelling, statements(script.syntax)))

    def _is_that_of(self, trial: Trial[Script, ScriptCase], outcome: Outcome) -> bool:
        script, failure = trial.candidate, outcome.failure
        if failure is None:
            return False
        if self.function and self.function not in map(_named, failure.frames[:1]):
            return False
        running = (each for stack in _running(script, failure) for each in stack)
        return self.statement is None or self.statement in map(spelling, running)


def _named(frame: Frame) -> tuple[str, str | None]:
    return PurePath(frame.file or "").name, frame.function


def _running(script: Script, failure: Failure) -> list[list[ast.stmt]]:
    """For each of the script's frames, the statements around its line. All innermost first."""
    inside_out = statements(script.syntax)[::-1]
    lines = [
        frame.line
        for frame in failure.frames
        if frame.file == ScriptCase.stored_name and frame.line
    ]
    stacks = (
        [each for each in inside_out if each.lineno <= line <= (each.end_lineno or 0)]
        for line in dict.fromkeys(lines)
    )
    return list(filter(None, stacks))


def _failed_checks(
    script: Script, failure: Failure, stacks: list[list[ast.stmt]]
) -> list[ast.stmt]:
    """What was running, if the script itself decided that it had failed."""
    if not failure.frames:
        return [each for each in statements(script.syntax) if ast.unparse(each).startswith(_EXITS)]
    if not stacks:
        return []
    last, *around = stacks[0]
    if failure.frames[0].file == ScriptCase.stored_name:
        is_guarded = isinstance(last, ast.Raise) and bool(around) and isinstance(around[0], ast.If)
        is_check = is_guarded or isinstance(last, ast.Assert)
    else:  # NumPy's, PyTorch's and unittest's helpers.
        is_helper = any(part in (failure.frames[0].file or "") for part in ("testing", "unittest"))
        is_check = is_helper and failure.message.startswith("AssertionError")
    return [stack[0] for stack in stacks] if is_check else []
