"""hints.toml: what tends to help, and what never counts."""

import functools
from pathlib import Path

import msgspec
import tomli


class Hint(msgspec.Struct, frozen=True):
    """Flags to try when the failure or the program matches the pattern `when`."""

    flags: tuple[str, ...]
    when: str = ""
    cost: str = ""
    changes_types: bool = False


class Rewrite(msgspec.Struct, frozen=True):
    """A preprocessing pass to try when the failure or the program matches `when`."""

    name: str
    when: str


class Hints(msgspec.Struct, frozen=True):
    never: str
    phases: dict[str, str]
    targets: dict[str, list[str]]
    architectures: dict[str, list[str]]
    hints: list[Hint]
    rewrites: list[Rewrite]


@functools.cache
def hints() -> Hints:
    return msgspec.convert(tomli.loads(Path(__file__).with_suffix(".toml").read_text()), Hints)
