"""`iree-triage matrix`"""

from typing import Annotated

from typer import Option

from triage.cli import output
from triage.cli.options import listed
from triage.cli.output import say
from triage.cli.request import Request, taking_a_source
from triage.cli.showing import STYLES, outcome_words, run_json
from triage.core.kinds.table import headline
from triage.reproduction.attempts import Result
from triage.reproduction.variants import Cell, worst_by_target
from triage.system.errors import TriageError
from triage.workflows import matrix as workflow


@taking_a_source
def matrix(
    request: Request,
    target: Annotated[
        list[str] | None, Option(metavar="NAME,...", help="Only these targets. [default: all six]")
    ] = None,
    arch: Annotated[
        list[str] | None, Option(metavar="TARGET=A,...", help="The architectures for a target.")
    ] = None,
    opt_level: Annotated[
        list[str] | None, Option(metavar="O0,...", help="Values of --iree-opt-level.")
    ] = None,
) -> None:

    architectures: dict[str, list[str]] = {}
    for name, _, values in (each.partition("=") for each in arch or ()):
        if not values:
            raise TriageError(
                f"--arch {name} lacks a target or a value.", "Write --arch hip=gfx942."
            )
        architectures.setdefault(name, []).extend(listed([values]))
    with request.working() as options:
        cells = workflow.matrix(
            request.source,
            options,
            targets=listed(target),
            architectures=architectures,
            levels=listed(opt_level),
        )
    if request.as_json:
        output.print_json(_as_json(cells))
    else:
        _say(cells)


def _as_json(cells: list[Cell]) -> dict[str, object]:

    return {
        "toolchain": cells[0][1].version,
        "targets": {name: run_json(run) for name, run in worst_by_target(cells).items()},
        "variants": [
            {"target": v.target.name, "arch": v.architecture, "opt_level": v.level} | run_json(run)
            for v, run in cells
        ],
    }


def _say(cells: list[Cell]) -> None:

    same = (run.failure for _, run in cells if run.result is Result.SAME and run.failure)
    sought = next(map(headline, same), "no failure")
    say(f"On {cells[0][1].runner.toolchain.description}: {sought}\n", "bold")
    labels = [" ".join(filter(None, (v.target.name, v.architecture, v.level))) for v, _ in cells]
    for label, (_, run) in zip(labels, cells, strict=True):
        say(f"  {label:<{max(map(len, labels))}}  {outcome_words(run)}", STYLES[run.result])
    for note in dict.fromkeys(note for _, run in cells for note in run.notes):
        say(f"Note: {note}", "dim")
