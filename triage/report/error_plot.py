"""The error of a wrong result against the depth of the program, as a plot in an HTML page."""

import math
from dataclasses import dataclass
from pathlib import Path

from triage.core.blame import Blame, ErrorAtDepth, FirstWrong
from triage.report.templating import render
from triage.system.errors import TriageError
from triage.system.files import write_atomically

_SMALLEST_ERROR = 1e-9


@dataclass(frozen=True)
class Point:
    """A row of the table, with its place in the plot in per cent from the top left."""

    row: ErrorAtDepth
    x: float
    y: float


@dataclass(frozen=True)
class Plot:
    """`decades` has the height of each power of ten that is marked."""

    first: FirstWrong
    points: list[Point]
    decades: dict[int, float]


def plot_of(blame: Blame) -> Plot | None:
    """The plot on a logarithmic scale: exact results at the bottom, those not finite on top."""
    if not (first := blame.first_wrong) or not first.errors:
        return None
    errors = (row.error for row in first.errors if row.error and math.isfinite(row.error))
    top, bottom = math.ceil(math.log10(max([1, *errors]))), round(math.log10(_SMALLEST_ERROR))
    deepest = max(1, *(row.depth for row in first.errors))

    def height(error: float | None) -> float:
        power = top if error is None else min(math.log10(max(error, _SMALLEST_ERROR)), top)
        return round(100 * (top - power) / (top - bottom), 1)

    points = [
        Point(row, round(100 * row.depth / deepest, 1), height(row.error)) for row in first.errors
    ]
    powers = range(bottom, top + 1, math.ceil((top - bottom) / 4))
    return Plot(first, points, {power: height(10.0**power) for power in powers})


def write_page(path: Path, blame: Blame) -> None:
    if not (plot := plot_of(blame)):
        raise TriageError(
            "--html plots the error along a wrong result, and none was recorded.",
            "Give --against a reference, or leave --html out.",
        )
    write_atomically(path, render("blame.html", plot=plot).encode(errors="replace"))
