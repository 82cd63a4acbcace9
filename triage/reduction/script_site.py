"""Where a script fails. `AssertionError` or a hang alone is too little to tell a bug by."""

import ast
from dataclasses import dataclass
from pathlib import PurePath
from typing import Self

from reducers.python.program import Script
from triage.failure.model import Failure, Frame, Kind
from triage.folder.record import REDUCED_SCRIPT
from triage.reduction.oracle import RUNAWAYS


@dataclass(frozen=True)
class Site:
    """`function` is where in a library it was raised. `statement` has to stay as it is."""

    function: tuple[str, str | None] | None = None
    statement: str | None = None

    @classmethod
    def of(cls, script: Script, failure: Failure) -> Self:
        around = _statements_around(script, failure)
        if failure.kind in RUNAWAYS:
            # With any part cut out of it, a loop may never end for a reason of our own.
            loops = [each for each in around if isinstance(each, ast.While)]
            loops = loops or [each for each in around if isinstance(each, ast.For)]
            return cls(statement=next(map(ast.dump, loops[-1:] or around[:1]), None))
        if failure.kind is not Kind.EXCEPTION or not failure.frames:
            return cls()
        is_own = failure.frames[0].file == REDUCED_SCRIPT
        is_check = "/testing/" in (failure.frames[0].file or "")  # NumPy's, PyTorch's or TVM's.
        simple = [each for each in around[:1] if not hasattr(each, "body")]
        statement = ast.dump(simple[0]) if simple and (is_own or is_check) else None
        return cls(None if is_own else _named(failure.frames[0]), statement)

    def is_in(self, script: Script) -> bool:
        statements = (each for each in ast.walk(script.syntax) if isinstance(each, ast.stmt))
        return self.statement is None or self.statement in map(ast.dump, statements)

    def is_that_of(self, script: Script, failure: Failure) -> bool:
        if self.function and self.function not in map(_named, failure.frames[:1]):
            return False
        return self.statement in (None, *map(ast.dump, _statements_around(script, failure)))


def _named(frame: Frame) -> tuple[str, str | None]:
    return PurePath(frame.file or "").name, frame.function


def _statements_around(script: Script, failure: Failure) -> list[ast.stmt]:
    """Those that were running, innermost first."""
    statements = [each for each in ast.walk(script.syntax) if isinstance(each, ast.stmt)]
    lines = [frame.line for frame in failure.frames if frame.file == REDUCED_SCRIPT and frame.line]
    return [
        each
        for line in lines
        for each in reversed(statements)
        if each.lineno <= line <= (each.end_lineno or 0)
    ]
