"""A call of a compiled function: its inputs, and what is expected of its results."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, ClassVar

from triage.core.command import Command

if TYPE_CHECKING:  # numpy is slow to import, and listing a corpus needs none.
    from numpy.typing import NDArray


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
