"""`iree-triage blame`"""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from triage.cli import output
from triage.cli.output import say
from triage.cli.request import Request, taking_a_source
from triage.cli.showing import say_blame
from triage.core.kinds.table import headline
from triage.core.outcome import Failed
from triage.report.json_forms import blame_json, failure_json
from triage.workflows import blame as workflow
from triage.workflows.blame import Blamed

_LONGEST_LINE = 160


@taking_a_source
def blame(
    request: Request,
    op: Annotated[
        str | None, Option(metavar="NAME", help="Find the pass that first makes this op.")
    ] = None,
    html: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a page that plots a wrong result's error by depth."),
    ] = None,
) -> None:

    with request.working() as options:
        answer = workflow.blame(request.source, options, op=op)
    found = answer.blame
    if html:
        from triage.report.error_plot import write_page

        write_page(html, found)
    if request.as_json:
        more = {"toolchain": answer.seen.version, "failure": failure_json(answer.seen.failure)}
        output.print_json(blame_json(found) | more | {"op_in_input": answer.op_is_in_the_input})
    else:
        _say(answer)
    has_origin = found.introduced_by or answer.op_is_in_the_input
    raise typer.Exit(0 if (has_origin if op else found.phase or found.pass_name) else 1)


def _say(answer: Blamed) -> None:

    found, seen = answer.blame, answer.seen
    what = headline(seen.failure) if seen.failure else "no failure"
    say(f"On {seen.runner.toolchain.description}: {what}", "bold")
    say_blame(found)
    has_op = found.lines or found.model_ops or found.first_wrong
    if isinstance(seen.outcome, Failed) and not has_op:
        say("  No op of the input could be tied to it. `iree-triage reduce` searches longer.")
    if found.op and not found.introduced_by:
        is_given = answer.op_is_in_the_input
        say(f"  {found.op} is in the input." if is_given else f"  No pass leaves a {found.op}.")
    if found.diff:
        say(f"\nThe dispatch after that pass, on the two builds:\n{found.diff.rstrip()}")
    if found.first_wrong and found.first_wrong.errors:
        say("\nThe error along the program, as a part of the largest right value:")
        say(f"  {'depth':>5}  {'error':<10}  op", "dim")
        for row in found.first_wrong.errors:
            error = "not finite" if row.error is None else f"{row.error:.1e}"
            style = "red" if row.name == found.first_wrong.name else ""
            say(f"  {row.depth:>5}  {error:<10}  {row.name}", style)
    if found.lines:
        say(f"\nThe lines of {seen.original.origin or 'the input'} behind it:")
        with seen.case.program.open(errors="replace") as file:
            for number, line in enumerate(islice(file, found.lines[-1]), 1):
                if number in found.lines:
                    say(f"  {number:>5}  {line.strip()[:_LONGEST_LINE]}")
