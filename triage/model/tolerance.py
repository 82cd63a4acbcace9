"""How far results may be from what was expected."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tolerance:
    """The bounds that the user chose. Those that are None suit the element type."""

    rtol: float | None = None
    atol: float | None = None
