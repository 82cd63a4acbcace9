"""The error of a wrong result against the depth of the program, as a plot in an HTML page."""

import math
from pathlib import Path

from triage.core.blame import Blame
from triage.report.templating import render
from triage.system.errors import TriageError
from triage.system.files import write_atomically

_SMALLEST_ERROR = 1e-9


def plot_of(blame: Blame) -> dict[str, object] | None:
    """What the template draws, on a logarithmic scale and in per cent from the top left.

    Exact results are at the bottom, and those that are not finite on top.
    """
    if not (first := blame.first_wrong) or not first.errors:
        return None
    errors = (row.error for row in first.errors if row.error and math.isfinite(row.error))
    top, bottom = math.ceil(math.log10(max([1, *errors]))), round(math.log10(_SMALLEST_ERROR))
    deepest = max(1, *(row.depth for row in first.errors))

    def height(error: float | None) -> float:
        power = top if error is None else min(math.log10(max(error, _SMALLEST_ERROR)), top)
        return round(100 * (top - power) / (top - bottom), 1)

    across = ((row, round(100 * row.depth / deepest, 1)) for row in first.errors)
    points = [{"row": row, "x": x, "y": height(row.error)} for row, x in across]
    powers = range(bottom, top + 1, math.ceil((top - bottom) / 4))
    return {"first": first, "points": points, "decades": {n: height(10.0**n) for n in powers}}


def write_page(path: Path, blame: Blame) -> None:
    if not (plot := plot_of(blame)):
        raise TriageError(
            "--html plots the error along a wrong result, and none was recorded.",
            "Give --against a reference, or leave --html out.",
        )
    write_atomically(path, render("blame.html", plot=plot).encode(errors="replace"))
