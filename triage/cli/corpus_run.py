"""`iree-triage corpus run`"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from triage.cli import output
from triage.cli.corpus_list import (
    CorpusFolder,
    Scheduler,
    Shipped,
    chosen_corpus,
    one_line,
    say_damage,
    some,
)
from triage.cli.options import AsJson, FindLinks, Jobs, Offline, Python, listed, positive
from triage.cli.output import say, say_table
from triage.cli.request import options_from
from triage.corpus.entries import Status
from triage.corpus.results import Cell, Sweep
from triage.projects.iree.targets import TARGETS
from triage.report import sweep as report
from triage.report.sweep import explanation, status_words
from triage.system.errors import TriageError
from triage.system.files import write_atomically
from triage.workflows.corpus import sweep as workflow

_STYLES = {
    Status.STILL_FAILING: "red",
    Status.FIXED: "green",
    Status.FAILING_DIFFERENTLY: "yellow",
    Status.REGRESSED: "bold red",
    Status.CANNOT_RUN: "dim",
    Status.NOT_AFFECTED: "",
}


def run(
    corpus: CorpusFolder = None,
    shipped: Shipped = False,
    toolchain: Annotated[
        list[str] | None,
        Option(metavar="X,...", help="Releases or build folders. [default: the one at hand]"),
    ] = None,
    target: Annotated[
        list[str] | None, Option(metavar="NAME,...", help="Targets, or `all`. [default: its own]")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="GLOB,...", help="Only the cases with such names.")
    ] = None,
    update: Annotated[bool, Option("--update", help="Record the results in the cases.")] = False,
    fresh: Annotated[bool, Option("--fresh", help="Use no result of an earlier sweep.")] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write one HTML page.")] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML.")] = None,
    as_json: AsJson = False,
    timeout: Annotated[
        float | None,
        Option(metavar="S", callback=positive, help="For one step. [default: the case's, else 60]"),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    allow_exec: Annotated[
        bool, Option("--allow-exec", help="Run the cases that are scripts or load plugins.")
    ] = False,
    python: Python = None,
    offline: Offline = False,
    find_links: FindLinks = None,
) -> None:

    if shipped and update:
        raise TriageError(
            "The shipped corpus is not yours to update.", "Copy it, and use --corpus."
        )
    options = options_from(
        timeout=timeout,
        jobs=jobs,
        allow_exec=allow_exec,
        python=python,
        offline=offline,
        find_links=find_links,
    )
    with output.progress() as progress:
        done = workflow.sweep(
            chosen_corpus(corpus, shipped=shipped),
            replace(options, progress=progress),
            toolchains=listed(toolchain),
            targets=[each.name for each in TARGETS] if target == ["all"] else listed(target),
            only=listed(only),
            fresh=fresh,
            scheduler=scheduler,
        )
    if update:
        workflow.update(done)
    for path, form in ((html, report.html), (junit, report.junit)):
        if path:
            write_atomically(path, form(done))
    if as_json:
        output.print_json(report.sweep_json(done) | {"updated": update})
    else:
        _say_sweep(done, updated=update)
    if done.changes or done.corpus.damaged:
        raise typer.Exit(1)
    if done.unanswered:
        cause = f"No case could be tried on {', '.join(done.unanswered)}."
        output.complain(TriageError(cause, "Each case's result says what is missing."))
        raise typer.Exit(2)


def _say_sweep(done: Sweep, *, updated: bool) -> None:

    rows = [[(str(title), "bold") for title in ("case", *done.columns)]]
    for entry, cells in zip(done.corpus.entries, done.rows, strict=True):
        rows.append([(entry.name, ""), *map(_cell_text, cells)])
    say_table(rows)
    say()
    for cell in done.changes:
        say(one_line(f"* {cell.entry.name} on {cell.column}: {explanation(cell)}"))
    obstacles = defaultdict(list)
    for cell in done.cells:
        if cell.standing.status is Status.CANNOT_RUN and not cell.standing.changed:
            obstacles[cell.column, cell.finding.detail].append(cell.entry.name)
    for (column, why), names in obstacles.items():
        say(one_line(f"{some(names)} cannot run on {column}: {why}"), "dim")
    say_damage(done.corpus)
    counts = ", ".join(f"{count} {status_words(status)}" for status, count in done.counts.items())
    cached = sum(cell.cached for cell in done.cells)
    say(f"{counts or 'Nothing ran'}{f' ({cached} from earlier sweeps)' if cached else ''}.")
    if done.changes:
        advice = "now recorded" if updated else "--update records that"
        say(f"{len(done.changes)} changed (*); {advice}.", "bold")
    elif not done.corpus.damaged and not done.unanswered:
        say("Nothing changed.", "bold")


def _cell_text(cell: Cell) -> tuple[str, str]:

    status = cell.standing.status
    return status_words(status) + " *" * cell.standing.changed, _STYLES[status]
