"""Options that mean the same for every verb."""

import inspect
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

Function = Callable[..., None]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
ToolchainName = Annotated[
    str | None,
    Option("--toolchain", metavar="X", help="A release (3.9.0), or a build or install folder."),
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", metavar="N", min=1, help="Parallel jobs. [default: the cores]"),
]
Offline = Annotated[bool, Option("--offline", help="Download nothing.")]
FindLinks = Annotated[
    list[str] | None,
    Option("--find-links", metavar="URL", help="A page or folder with more wheels (nightlies)."),
]
Nightlies = Annotated[
    bool, Option("--nightlies", help="Use the nightly builds on IREE's release page too.")
]
Python = Annotated[
    Path | None,
    Option(
        "--python",
        metavar="PATH",
        help="The interpreter for a script, or whose extensions are audited.",
    ),
]


def listed(values: Sequence[str] | None) -> list[str]:
    """The items of an option that may be repeated, and may hold several with commas."""
    return [item for value in values or () for item in value.split(",") if item]


def positive(value: float | None) -> float | None:
    """Checks that an option's value is a finite number above 0."""
    if value is not None and not 0 < value < math.inf:
        raise BadParameter("must be a number above 0")
    return value


def with_parameters(parameters: list[inspect.Parameter]) -> Callable[[Function], Function]:
    """A decorator that has typer read these parameters, for a function that takes `**given`."""

    def declare(function: Function) -> Function:
        function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        function.__annotations__ = {each.name: each.annotation for each in parameters}
        return function

    return declare
