"""`iree-triage bisect`"""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Option

from triage.cli.request import SETTINGS, Request, taking_a_source
from triage.errors import TriageError

if TYPE_CHECKING:
    from triage.projects.iree.releases import Release
    from triage.workflows.bisect import Bisection

_SKIP, _ABORT = 125, 255


def register(app: typer.Typer) -> None:
    example = "Example: iree-triage bisect model-reduced"
    app.command(epilog=example, context_settings=SETTINGS)(taking_a_source(bisect))


def bisect(
    request: Request,
    git: Annotated[
        Literal["break", "fix"] | None,
        Option(
            help="Judge only the build in --toolchain, with the exit codes of `git bisect run`, "
            "to find the commit that broke it or the one that fixed it."
        ),
    ] = None,
) -> None:
    """Which release broke it, and which fixed it?"""
    from triage.cli import output
    from triage.workflows import bisect as workflow

    if git:
        raise typer.Exit(_step(request, looks_for_fix=git == "fix"))
    with request.working() as options:
        found = workflow.bisect(request.source, options)
    if request.as_json:
        output.print_json(_as_json(found))
    else:
        _say(found)
    raise typer.Exit(0 if found.last_good or found.first_fixed else 1)


def _step(request: Request, *, looks_for_fix: bool) -> int:
    from triage.cli import output
    from triage.workflows.bisect import step

    try:
        with request.working() as options:
            is_bad, reason = step(request.source, options)
    except TriageError as error:
        output.complain(error)
        return _ABORT  # To git, our usual 2 would mean a bad commit.
    if request.as_json:
        output.print_json({"fails": is_bad, "reason": reason})
    else:
        output.say(reason)
    return _SKIP if is_bad is None else int(is_bad != looks_for_fix)


def _commits(older: "Release | None", newer: "Release | None") -> str | None:
    if older and newer and older.commit and newer.commit:
        return f"{older.commit[:12]}..{newer.commit[:12]}"
    return None


def _as_json(found: "Bisection") -> dict[str, object]:
    from triage.cli.showing import run_json

    names = ("last_good", "first_bad", "last_bad", "first_fixed")
    return {
        **{name: (release := getattr(found, name)) and release.version for name in names},
        "broken_in": _commits(found.last_good, found.first_bad),
        "fixed_in": _commits(found.last_bad, found.first_fixed),
        "runs": list(map(run_json, found.runs)),
        "notes": found.notes,
    }


def _say(found: "Bisection") -> None:
    from triage.cli.output import say
    from triage.cli.showing import say_run

    said: set[str] = set()
    for run in found.runs:
        # Many releases in a row need the same translation.
        say_run(run.version, replace(run, notes=tuple(n for n in run.notes if n not in said)))
        said = set(run.notes)
    for note in found.notes:
        say(f"Note: {note}")
    say()
    if not found.last_good:
        oldest = (
            f"It fails as far back as {found.first_bad.version}; no" if found.first_bad else "No"
        )
        say(f"{oldest} older release was seen to pass.")
    edges = {
        "break": (found.last_good, found.first_bad),
        "fix": (found.last_bad, found.first_fixed),
    }
    for kind, (older, newer) in edges.items():
        if older and not newer and kind == "break":
            say(f"It passes on {older.version}, and broke after that.", "bold")
        if older and newer:
            what = "Broken" if kind == "break" else "Fixed"
            say(f"{what} in {newer.version}, after {older.version}.", "bold")
        if commits := _commits(older, newer):
            _say_how_to_go_on(kind, *commits.split(".."))
    if not found.first_fixed:
        say("No newer release was seen to pass.")


def _say_how_to_go_on(kind: str, older: str, newer: str) -> None:
    from triage.cli.output import say

    judge = f"iree-triage bisect --git {kind} --toolchain build SOURCE"
    say(f"  The commits: https://github.com/iree-org/iree/compare/{older}...{newer}")
    say(f"  In a source tree: git bisect start {newer} {older}")
    say(f"    git bisect run sh -c 'cmake --build build || exit {_SKIP}; {judge}'")
