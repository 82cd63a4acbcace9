"""How long work tells its caller what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]


def silent(_status: str) -> None:
    """The default for library users."""


def counted(number: int, noun: str) -> str:
    """Such as `1 call` or `1,200 calls`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
