"""`iree-triage corpus add`"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from triage.cli import output
from triage.cli.corpus_list import (
    CorpusFolder,
    Scheduler,
    chosen_corpus,
    one_line,
    some,
)
from triage.cli.options import positive
from triage.cli.output import say, say_table
from triage.cli.request import Request, taking_a_source
from triage.corpus.results import Addition, Batch
from triage.report import summary as report
from triage.report.listing import entry_json, title_of
from triage.report.summary import by_remark, causes_of
from triage.system.errors import TriageError
from triage.system.progress import counted
from triage.workflows.corpus import add as workflow


@taking_a_source
def add(
    request: Request,
    corpus: CorpusFolder = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="The name for a new case's folder.")
    ] = None,
    flags: Annotated[
        str | None,
        Option(
            "--flags",
            metavar="FLAGS",
            help="Quoted compiler flags for models with no RUN line. [default: llvm-cpu's]",
        ),
    ] = None,
    suite: Annotated[
        Path | None,
        Option(metavar="CONFIG", help="Take this onnx_ops config's expected failures from SOURCE."),
    ] = None,
    summary: Annotated[
        Path | None, Option(metavar="FILE", help="Write the causes as Markdown, for an issue.")
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write them as one HTML page.")
    ] = None,
    max_time: Annotated[
        float | None,
        Option(metavar="S", callback=positive, help="Stop after S seconds. Rerun to resume."),
    ] = None,
    scheduler: Scheduler = None,
) -> None:

    folder, (first, *others) = chosen_corpus(corpus, shipped=False), request.sources
    pages = {path: form for path, form in ((summary, report.markdown), (html, report.html)) if path}
    _check_pages(pages, [*request.sources, suite])
    with request.working() as options:
        done = workflow.add(
            first,
            folder,
            options,
            others=others,
            name=name,
            flags=flags,
            suite=suite,
            max_time=max_time,
            scheduler=scheduler,
        )
    for path, form in pages.items():
        # In place, since a job summary is a file that the runner has made, or a device.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(form(done), "utf-8", "backslashreplace")
    if done.is_single and (problem := done.additions[0].problem):
        raise problem
    if request.as_json:
        output.print_json(_batch_json(done))
    else:
        _say_batch(done)
    if any(each.problem for each in done.additions):
        raise typer.Exit(1 if any(each.was_tried for each in done.additions) else 2)


def _check_pages(pages: Iterable[Path], inputs: Iterable[object]) -> None:
    """Before the long work, whose answer they are to hold."""
    read = {Path(each).resolve() for each in inputs if isinstance(each, str | Path)}
    for page in pages:
        if page.is_dir() or page.resolve() in read:
            what = "a folder" if page.is_dir() else "an input"
            raise TriageError(f"{page} is {what}.", "Name another file for the page.")


def _batch_json(batch: Batch) -> dict[str, object]:

    causes = [
        {
            "title": cause.title,
            "count": len(cause.additions),
            "case": cause.entry and cause.entry.name,
            "standing": cause.standing,
            "trigger": cause.trigger,
            "workarounds": list(cause.workarounds),
            "origins": [each.origin for each in cause.additions],
        }
        for cause in causes_of(batch)
    ]
    sources = list(map(_addition_json, batch.additions))
    corpus = str(batch.corpus)
    return {"corpus": corpus, "sources": sources, "causes": causes, "ignored": batch.ignored}


def _addition_json(addition: Addition) -> dict[str, object]:
    filed = addition.filed
    return {
        "origin": addition.origin,
        "outcome": _outcome(addition),
        "reduced": addition.is_reduced,
        "case": filed and entry_json(filed.entry),
        "related": filed.related if filed else (),
        "reason": addition.problem and str(addition.problem),
        "notes": addition.notes,
    }


def _say_batch(batch: Batch) -> None:
    """Prints what became of one source or, of several, the table of their causes."""

    additions, causes = batch.additions, causes_of(batch)
    if len(additions) == 1 and (filed := additions[0].filed):
        how = "new case" if filed.is_new else "the same bug as"
        more = ", and now its smallest case" if filed.is_smaller else ""
        say(f"{one_line(additions[0].origin)}: {how} {filed.entry.name}{more}", "bold")
        say(f"  {one_line(title_of(filed.entry))}")
        if filed.related:
            say(f"  possibly related: {some(filed.related)}")
    elif causes:
        rows = [
            (str(len(c.additions)), c.standing, c.entry.name if c.entry else "-", c.title)
            for c in causes
        ]
        say_table([("count", "corpus", "case", "cause"), *rows])
    for remark, origins in by_remark(additions).items():
        say(f"\n{one_line(remark)}", "yellow")
        say(f"  {len(origins)}: {some(origins)}")
    if batch.ignored:
        say(f"\nThese are no reports, and were left out: {some(batch.ignored)}.")
    new = sum(cause.standing == "new" for cause in causes)
    say(f"\n{batch.tally(len(causes))} {batch.corpus} has {counted(new, 'new case')}.")


def _outcome(addition: Addition) -> str:
    if not (filed := addition.filed):
        return "does-not-fail" if addition.does_not_fail else "cannot-tell"
    return "new" if filed.is_new else "smaller" if filed.is_smaller else "known"
