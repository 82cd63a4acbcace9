"""Options that mean the same for every verb."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
ToolchainName = Annotated[
    str | None,
    Option("--toolchain", metavar="X", help="A release (3.9.0), or a build or install folder."),
]
Jobs = Annotated[
    int | None, Option("--jobs", "-j", min=1, help="Parallel jobs. [default: the cores]")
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
    Option("--python", help="The interpreter for a script, or whose extensions are audited."),
]


def listed(values: Sequence[str] | None) -> list[str]:
    """The items of an option that may be repeated, and may hold several with commas."""
    return [item for value in values or () for item in value.split(",") if item]
