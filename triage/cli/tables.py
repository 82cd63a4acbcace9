"""Plain tables, for the verbs that answer about many cases at once."""

from collections.abc import Sequence

from triage.cli.output import inert

_LONGEST_LAST_CELL = 100


def say_table(rows: Sequence[Sequence[str]]) -> None:
    """Prints the rows in columns, each on one line. The last column is cut short if need be."""
    cells = [[inert(" ".join(cell.split())) for cell in row] for row in rows]
    cells = [[*row[:-1], row[-1][:_LONGEST_LAST_CELL]] for row in cells]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    # rich would take longer than all the rest of a listing.
    print("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))
