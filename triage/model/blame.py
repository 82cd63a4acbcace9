"""Where a failure comes from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    """The CPU time that a pass or a dispatch takes, and the bytes that it adds to the peak."""

    name: str
    cpu_seconds: float
    memory: int = 0


@dataclass(frozen=True)
class Blame:
    """Where a failure is. Passes go by their flags' names; `introduced_by` first makes `op`."""

    phase: str | None = None
    dispatch: str | None = None
    pass_name: str | None = None
    op: str | None = None
    introduced_by: str | None = None
    lines: tuple[int, ...] = ()
    """Of the input."""
    costly_passes: tuple[Cost, ...] = ()
    costly_dispatches: tuple[Cost, ...] = ()
