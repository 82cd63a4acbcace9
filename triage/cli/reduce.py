"""`iree-triage reduce`"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from triage.cli.request import SETTINGS, Request, positive, taking_a_source
from triage.progress import counted

if TYPE_CHECKING:
    from triage.workflows.reduce import Reduction

_MOST_LINES_SHOWN = 60


def register(app: typer.Typer) -> None:
    example = (
        "Example: iree-triage reduce -- iree-compile model.mlir --iree-hal-target-device=vulkan"
    )
    app.command(epilog=example, context_settings=SETTINGS)(taking_a_source(reduce))


def reduce(
    request: Request,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="DIR", help="The case folder. [default: NAME-reduced]"),
    ] = None,
    test: Annotated[
        Path | None,
        Option(metavar="SCRIPT", help="Your own test: given a candidate's path, exit 0 keeps it."),
    ] = None,
    max_time: Annotated[
        float | None,
        Option(metavar="S", callback=positive, help="Stop searching then, with the best so far."),
    ] = None,
) -> None:
    """Find the smallest case that fails this way, and write it up as an issue."""
    from triage.workflows import reduce as workflow

    try:
        with request.working() as options:
            done = workflow.reduce(
                request.source, options, output=output, test=test, max_time=max_time
            )
    except workflow.Interrupted as interrupt:
        _show(interrupt.reduction, request)
        raise typer.Exit(130) from None
    _show(done, request)


def _show(done: "Reduction", request: Request) -> None:
    from triage.cli.output import print_json

    if request.as_json:
        print_json(_as_json(done))
    else:
        _say(done)


def _as_json(done: "Reduction") -> dict[str, object]:
    from triage.cli.showing import run_words
    from triage.report.json_forms import blame_json, failure_json
    from triage.report.steps import output_name

    record, case = done.record, done.record.case
    return {
        "folder": str(done.folder),
        "toolchain": record.toolchain,
        "ops_before": record.ops_before,
        "ops_after": record.ops_after,
        "oracle_calls": done.oracle_calls,
        "speculative_calls": done.speculative_calls,
        "seconds": round(done.seconds, 2),
        "finished": record.finished,
        "argv": case.argv(case.program.name, output_name(case.command)),
        "run_argv": run_words(case),
        "failure": failure_json(record.failure),
        "rate": record.rate,
        "blame": blame_json(record.blame),
        "targets": record.targets,
        "other_failures": list(map(failure_json, done.other_failures)),
        "notes": (*record.doubts, *record.notes, *record.lacks),
        "own_data": record.own_data,
        "history": done.history,
        "known": done.known,
    }


def _say(done: "Reduction") -> None:
    from triage.cli.output import say
    from triage.cli.showing import say_blame, say_known
    from triage.report.pasting import short_text
    from triage.report.steps import output_name, steps
    from triage.report.title import title

    record, case = done.record, done.record.case
    say(title(record), "bold")
    say(f"  {'toolchain':<10} {record.toolchain}")
    say_blame(record.blame)
    if affected := [name for name, result in record.targets.items() if result == "same"]:
        say(f"  {'targets':<10} {', '.join(affected)}")
    if record.rate:
        say(f"  {'flaky':<10} {record.rate[0]} of {record.rate[1]} runs failed")
    for note in (*record.doubts, *record.notes, *record.lacks):
        say(f"Note: {note}")
    say_known(done.known)
    if count := len(done.other_failures):
        say(f"Note: other failures were met on the way ({count}); see {done.folder / 'others'}.")
    say()
    for words in steps(record, case.program.name, output_name(case.command)):
        say(f"$ {shlex.join(words)}", "cyan")
    if (ir := short_text(case.program)) and ir.count("\n") <= _MOST_LINES_SHOWN:
        say(f"\n{ir.rstrip()}")
    sizes = f"{record.ops_before} ops to {record.ops_after}, " if record.ops_after else ""
    ending = "minimal under all passes" if record.finished else "cut short; run it again to resume"
    say(f"\n{sizes}{counted(done.oracle_calls, 'call')}, {done.seconds:.1f} s: {ending}.")
    if record.own_data:
        say(f"Before you post it, know that it holds {'; '.join(record.own_data)}.", "yellow")
    then = (
        f"paste {done.folder / 'issue.md'} into a new issue"
        if record.finished
        else "finish it before you post it"
    )
    say(f"The case is in {done.folder}; {then}.", "bold")
