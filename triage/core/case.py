"""What it takes to make a failure happen: IR with its commands, or a script."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import ClassVar, TypeVar

from triage.core.call import Call
from triage.core.command import Command

PYTHON = "python"


class Ending(StrEnum):
    """How a step is expected to end. lit's `not` and `not --crash` ask for the last two."""

    SUCCESS = "success"
    ERROR = "error"
    CRASH = "crash"


@dataclass(frozen=True)
class FileCheck:
    """The step that holds what the step before it prints against the program's CHECK lines."""

    flags: tuple[str, ...] = ()
    sees_output: bool = True
    """False if that step writes its output elsewhere, as with `-o /dev/null`."""
    sees_errors: bool = False

    tool: ClassVar = "FileCheck"


@dataclass(frozen=True)
class ToolCase:
    """IR and its steps, in this order: those `before`, `command`, `call` and `checks`.

    The first step reads the program, and each other one the output of the step before it.
    """

    program: Path
    command: Command
    call: Call | None = None
    checks: FileCheck | None = None
    origin: str = ""
    """Where the program came from, such as "the second IR block"."""
    before: tuple[Command, ...] = ()
    ends: Ending = Ending.SUCCESS
    """How the call is expected to end, or `command` if there is no call."""
    omitted: tuple[str, ...] = ()
    """What the reporter's command or test has and this case has not, in sentences."""
    model: Path | None = None
    """The same program in its framework's own format, such as an `.onnx` file."""

    stored_name: ClassVar = "reduced.mlir"
    empty_program: ClassVar = "module {\n}\n"
    files: ClassVar[tuple[tuple[str, Path], ...]] = ()

    @property
    def first(self) -> Command:
        """The step that reads the program."""
        return next(iter(self.before), self.command)

    @property
    def is_plain(self) -> bool:
        """Whether it is one command, and perhaps a call, that should simply work."""
        return not (self.before or self.checks) and self.ends is Ending.SUCCESS

    def argv(self, program: str, output: str) -> list[str]:
        return self.command.argv(program, output)


@dataclass(frozen=True)
class ScriptCase:
    """A Python script with its arguments. `files` lie beside it, by these names."""

    program: Path
    arguments: tuple[str, ...] = ()
    files: tuple[tuple[str, Path], ...] = ()
    origin: str = ""

    stored_name: ClassVar = "reduced.py"
    empty_program: ClassVar = ""
    call: ClassVar[Call | None] = None
    checks: ClassVar[FileCheck | None] = None
    is_plain: ClassVar = True
    omitted: ClassVar[tuple[str, ...]] = ()

    @property
    def command(self) -> Command:
        return Command(PYTHON, self.arguments)

    def argv(self, program: str, _output: str) -> list[str]:
        return [PYTHON, program, *self.arguments]


Case = ToolCase | ScriptCase
C = TypeVar("C", ToolCase, ScriptCase)


@dataclass(frozen=True)
class Script:
    """A Python reproducer that has not been run. One that came from a report is not `trusted`."""

    path: Path
    trusted: bool
    arguments: tuple[str, ...] = ()
    files: tuple[tuple[str, Path], ...] = ()
    """Those that it needs and that do not lie beside it."""
