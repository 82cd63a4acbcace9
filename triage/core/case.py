"""What it takes to make a failure happen: IR with its commands, or a script."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, TypeVar

from triage.core.call import Call
from triage.core.command import Command

PYTHON = "python"


@dataclass(frozen=True)
class Feed:
    """The command before a pipe."""

    command: Command


@dataclass(frozen=True)
class ToolCase:
    """IR, the command that compiles it, and perhaps a call of the module."""

    program: Path
    command: Command
    call: Call | None = None
    checks: Command | None = None
    """A FileCheck command that the last step's output is piped into."""
    origin: str = ""
    """Where the program came from, such as "the second IR block"."""
    feed: Feed | None = None
    """If there is one, the compile step reads what it makes of the program."""
    omitted: tuple[str, ...] = ()
    """What the reporter's command or test has and this case has not, in sentences."""
    model: Path | None = None
    """The same program in its framework's own format, such as an `.onnx` file."""

    stored_name: ClassVar = "reduced.mlir"
    empty_program: ClassVar = "module {\n}\n"
    files: ClassVar[tuple[tuple[str, Path], ...]] = ()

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
    checks: ClassVar[Command | None] = None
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
