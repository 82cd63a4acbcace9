"""Where a failure comes from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Blame:
    """Passes go by the names that `iree-opt` takes. `introduced_by` is the maker of `op`."""

    phase: str | None = None
    dispatch: str | None = None
    pass_name: str | None = None
    op: str | None = None
    introduced_by: str | None = None
    lines: tuple[int, ...] = ()
    """Of the input."""
