"""`iree-triage corpus`"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from triage.cli.options import AsJson, FindLinks, Jobs, Offline, Python, listed
from triage.cli.request import SETTINGS, Request, positive, taking_a_source
from triage.system.errors import TriageError

_Folder = Annotated[
    Path | None,
    Option(
        "--corpus",
        metavar="DIR",
        help="The corpus. [default: $IREE_TRIAGE_CORPUS, else one in your data folder]",
    ),
]
_Shipped = Annotated[bool, Option("--shipped", help="Use the corpus that comes with iree-triage.")]
_Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Send whole cases to this Dask scheduler's workers.")
]


def register(app: typer.Typer) -> None:
    sweeping = (
        "Example: iree-triage corpus run --corpus bugs --toolchain 3.9.0,3.14.0 --html bugs.html"
    )
    verbs = typer.Typer(
        help="Keep known failures, one case for each bug, and see which still fail.",
        epilog=sweeping,
        no_args_is_help=True,
        rich_markup_mode=None,
    )
    adding = "Example: iree-triage corpus add ci.log reports/ --corpus bugs --summary causes.md"
    verbs.command(epilog=adding, context_settings=SETTINGS)(taking_a_source(add))
    verbs.command("list", epilog="Example: iree-triage corpus list --corpus bugs")(list_)
    verbs.command(epilog=sweeping)(run)
    app.add_typer(verbs, name="corpus")


def add(
    request: Request,
    corpus: _Folder = None,
    name: Annotated[str | None, Option(help="The name for a new case's folder.")] = None,
    flags: Annotated[
        str | None,
        Option(help="Quoted compiler flags for models with no RUN line. [default: llvm-cpu's]"),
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
        Option(metavar="S", callback=positive, help="Stop after this. The same command goes on."),
    ] = None,
    scheduler: _Scheduler = None,
) -> None:
    """Group the failures of sources, folders and logs by cause, and keep one case for each."""
    from triage.cli import corpus_tables, output
    from triage.report import summary as report
    from triage.workflows.corpus import add as workflow

    folder, (first, *others) = _chosen(corpus, shipped=False), request.sources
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
        output.print_json(corpus_tables.batch_json(done))
    else:
        corpus_tables.say_batch(done)
    if any(each.problem for each in done.additions):
        raise typer.Exit(1 if any(each.was_tried for each in done.additions) else 2)


def _check_pages(pages: Iterable[Path], inputs: Iterable[object]) -> None:
    """Before the long work, whose answer they are to hold."""
    read = {Path(each).resolve() for each in inputs if isinstance(each, str | Path)}
    for page in pages:
        if page.is_dir() or page.resolve() in read:
            what = "a folder" if page.is_dir() else "an input"
            raise TriageError(f"{page} is {what}.", "Name another file for the page.")


def list_(corpus: _Folder = None, shipped: _Shipped = False, as_json: AsJson = False) -> None:
    """Show the cases, their recorded state, and which are possibly related."""
    from triage.cli import corpus_tables, output
    from triage.corpus.entries import read_corpus
    from triage.report.listing import corpus_json

    found = read_corpus(_chosen(corpus, shipped=shipped))
    if as_json:
        output.print_json(corpus_json(found))
    else:
        corpus_tables.say_corpus(found)


def run(
    corpus: _Folder = None,
    shipped: _Shipped = False,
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
    scheduler: _Scheduler = None,
    allow_exec: Annotated[
        bool, Option("--allow-exec", help="Run the cases that are scripts or load plugins.")
    ] = False,
    python: Python = None,
    offline: Offline = False,
    find_links: FindLinks = None,
) -> None:
    """Check each case against what was recorded. Exits 1 if something changed."""
    from triage.cli import corpus_tables, output
    from triage.execution.options import Options
    from triage.projects.iree.targets import TARGETS
    from triage.report import sweep as report
    from triage.system.files import write_atomically
    from triage.workflows.corpus import sweep as workflow

    if shipped and update:
        raise TriageError(
            "The shipped corpus is not yours to update.", "Copy it, and use --corpus."
        )
    options = Options(
        timeout=timeout,
        allow_exec=allow_exec,
        python=python,
        offline=offline,
        find_links=tuple(find_links or ()),
    )
    with output.progress() as progress:
        done = workflow.sweep(
            _chosen(corpus, shipped=shipped),
            replace(options, jobs=jobs or options.jobs, progress=progress),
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
        corpus_tables.say_sweep(done, updated=update)
    if done.changes or done.corpus.damaged:
        raise typer.Exit(1)
    if done.unanswered:
        cause = f"No case could be tried on {', '.join(done.unanswered)}."
        output.complain(TriageError(cause, "Each case's result says what is missing."))
        raise typer.Exit(2)


def _chosen(corpus: Path | None, *, shipped: bool) -> Path:
    from triage.corpus.entries import shipped_corpus, users_corpus

    if shipped and corpus:
        raise TriageError("--shipped and --corpus each name a corpus.", "Give one of them.")
    return shipped_corpus() if shipped else corpus or users_corpus()
