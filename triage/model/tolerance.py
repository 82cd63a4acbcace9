"""How far results may be from what was expected."""

from dataclasses import dataclass

# By bytes per element; far above the rounding of a long sum, far below any real mistake.
_RELATIVE = {1: 0.25, 2: 0.02, 4: 1e-3, 8: 1e-7}
_BFLOAT16 = 0.05


@dataclass(frozen=True)
class Tolerance:
    """By default `rtol` suits the element type, and `atol` is that much of the mean magnitude."""

    rtol: float | None = None
    atol: float | None = None
    margin: float = 1.0
    """Widens both."""

    def bounds(self, dtype_name: str, bytes_each: int, magnitude: float) -> tuple[float, float]:
        """The relative and the absolute bound for one result."""
        if "float" not in dtype_name and "complex" not in dtype_name:
            return self.rtol or 0.0, self.atol or 0.0
        usual = _BFLOAT16 if dtype_name == "bfloat16" else _RELATIVE[bytes_each]
        relative = usual if self.rtol is None else self.rtol
        absolute = relative * max(magnitude, 0.01) if self.atol is None else self.atol
        return relative * self.margin, absolute * self.margin
