"""What it takes to make a failure happen: IR with its commands and its call, or a script."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

if TYPE_CHECKING:  # numpy is slow to import, and listing a corpus needs none.
    from numpy.typing import NDArray
PYTHON = "python"


def flag_name(flag: str) -> str:
    return flag.partition("=")[0]


@dataclass(frozen=True)
class Command:
    """A tool and its flags, each `--name` or `--name=value`, without input and output.

    Files that the flags read have absolute paths; those that they write have bare names, and so
    land in the scratch folder.
    """

    tool: str
    flags: tuple[str, ...] = ()

    def has(self, name: str) -> bool:
        return any(flag_name(flag) == name for flag in self.flags)

    def values(self, name: str) -> list[str]:
        return [flag.partition("=")[2] for flag in self.flags if flag_name(flag) == name]

    def value(self, name: str) -> str | None:
        """The flag's last value, which is the one that counts."""
        return next(reversed(self.values(name)), None)

    def without(self, *names: str) -> Self:
        return replace(self, flags=tuple(f for f in self.flags if flag_name(f) not in names))

    def setting(self, *flags: str) -> Self:
        """With these flags in place of any of the same name."""
        return replace(self, flags=self.without(*map(flag_name, flags)).flags + flags)

    def argv(self, program: str, output: str) -> list[str]:
        """The whole command line of a compile step."""
        return [self.tool, program, *self.flags, "-o", output]


@dataclass(frozen=True)
class Tolerance:
    """The bounds that the user chose. Those that are None suit the element type."""

    rtol: float | None = None
    atol: float | None = None


@dataclass(frozen=True, eq=False)
class Tensor:
    """A value that we hold, with its element type as the runtime names it."""

    array: "NDArray[Any]"
    element: str
    is_scalar: bool = False

    def __str__(self) -> str:
        return "x".join([*map(str, self.array.shape), self.element])


Datum = str | Tensor
"""An input or an expected value. A string is as the runtime's flags spell it: `2xf32=1 2`."""


@dataclass(frozen=True)
class Verbatim:
    """Expected values as a command states them, with its thresholds. The runtime judges them."""

    values: tuple[Datum, ...]
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Approximate:
    """Expected values from a report's prose or from a script. Our tolerance judges them."""

    values: tuple[Datum, ...]


@dataclass(frozen=True)
class Build:
    """Another way to compile and run the program. `toolchain` is None for the one under test."""

    compile: Command
    run_flags: tuple[str, ...] = ()
    toolchain: str | None = None

    @property
    def name(self) -> str:
        """Its entry in the table of references."""
        return "release" if self.toolchain else "flags"


@dataclass(frozen=True)
class Framework:
    """Something other than the compiler that evaluates the program, by its name in the table."""

    name: str
    model: Path | None = None
    """The user's model file. It is run in place of `imported`, the program that was made of it."""
    imported: Path | None = None


@dataclass(frozen=True)
class Finite:
    """Any finite result is right. `beside` tells whether a NaN or an infinity is the program's."""

    beside: Build | Framework | None = None

    name: ClassVar = "finite"


Reference = Build | Framework | Finite
"""What gives the right results."""


@dataclass(frozen=True)
class Launcher:
    """How the run step is started, where that is not with the toolchain's plain runtime."""

    tool: str | None = None
    """The name of another tool that runs modules, or the path of any."""
    prefix: tuple[str, ...] = ()
    """The words before the tool, such as an emulator's."""

    @property
    def name(self) -> str:
        return PurePath(self.tool or "").name.removesuffix(".exe")

    @property
    def path(self) -> str | None:
        """The tool's path, if it was named by one."""
        return self.tool if PurePath(self.tool or "").parent.parts else None

    @property
    def is_foreign(self) -> bool:
        """Whether it starts a program that is no part of the toolchain."""
        return bool(self.prefix or self.path)

    def mapping(self, change: Callable[[str], str]) -> "Launcher":
        """The same with `change` applied to each word."""
        return Launcher(self.tool and change(self.tool), tuple(map(change, self.prefix)))


@dataclass(frozen=True)
class Call:
    """What the run step does. Without `inputs` they are seeded; `flags` are passed on as they are.

    Results are held against `expect`, and against `reference` if nothing is expected.
    """

    function: str | None = None
    inputs: tuple[Datum, ...] = ()
    expect: Verbatim | Approximate | None = None
    reference: Reference | None = None
    flags: tuple[str, ...] = ()
    omitted: tuple[str, ...] = ()
    """What the user's command does and this call does not, in sentences."""
    launcher: Launcher = Launcher()
    before: tuple["Call", ...] = ()
    """The calls that are made first, in order, on the same instance of the module."""
    input_sets: tuple[tuple[Datum, ...], ...] = ()
    """`inputs`, and then the same at other sizes. They lapse when `inputs` is replaced."""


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
    before: ClassVar[tuple[Command, ...]] = ()
    call: ClassVar[Call | None] = None
    ends: ClassVar = Ending.SUCCESS
    model: ClassVar[Path | None] = None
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
