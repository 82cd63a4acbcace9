"""Plain tables, for the verbs that answer about many cases at once."""

from collections.abc import Sequence

import typer

from triage.cli.output import styled

_LONGEST_LAST_CELL = 100
Cell = str | tuple[str, str]
"""A text, perhaps with its style."""


def say_table(rows: Sequence[Sequence[Cell]]) -> None:
    """Prints the rows in columns, each on one line. The last column is cut short if need be."""
    pairs = [[(each, "") if isinstance(each, str) else each for each in row] for row in rows]
    cells = [[(" ".join(text.split()), style) for text, style in row] for row in pairs]
    widths = [max(len(text) for text, _ in column) for column in zip(*cells, strict=True)]
    for *row, (last, style) in cells:
        padded = (styled(t.ljust(width), own) for (t, own), width in zip(row, widths, strict=False))
        typer.echo("  ".join([*padded, styled(last[:_LONGEST_LAST_CELL], style)]).rstrip())
