"""`iree-triage bisect`"""

import hashlib
import itertools
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from triage.cli import output
from triage.cli.output import say
from triage.cli.request import Request, taking_a_source
from triage.cli.showing import run_json, run_words, say_run, say_source
from triage.diagnosis.bisection import Bisection
from triage.projects.releases import Release
from triage.report.templating import shell
from triage.system.errors import TriageError
from triage.system.files import cache_folder, write_atomically
from triage.workflows import bisect as workflow
from triage.workflows.bisect import step

_SKIP, _ABORT = 125, 255
_BUILD = "git submodule update --init && cmake --build build"
_NOT_FOR_ONE_BUILD = ("--toolchain", "--checkout", "--find-links")


@taking_a_source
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


def _commits(older: Release | None, newer: Release | None) -> str | None:
    if older and newer and older.commit and newer.commit:
        return f"{older.commit[:12]}..{newer.commit[:12]}"
    return None


def _as_json(found: Bisection) -> dict[str, object]:

    names = ("last_good", "first_bad", "last_bad", "first_fixed")
    return {
        **{name: (release := getattr(found, name)) and release.version for name in names},
        "broken_in": _commits(found.last_good, found.first_bad),
        "fixed_in": _commits(found.last_bad, found.first_fixed),
        "submodules": found.submodules,
        "runs": list(map(run_json, found.runs)),
        "notes": found.notes,
        "source": found.blame and found.blame.source,
        "suspects": found.blame.suspects if found.blame else (),
        "source_notes": found.blame.source_notes if found.blame else (),
    }


def _say(found: Bisection) -> None:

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
    for kind, (older, newer) in found.edges.items():
        if older and not newer and kind == "break":
            say(f"It passes on {older.version}, and broke after that.", "bold")
        if older and newer:
            what = "Broken" if kind == "break" else "Fixed"
            say(f"{what} in {newer.version}, after {older.version}.", "bold")
        if commits := _commits(older, newer):
            _say_how_to_go_on(kind, commits, found)
    if not found.first_fixed:
        say("No newer release was seen to pass.")
    if found.blame:
        say()
        say_source(found.blame)


def _say_how_to_go_on(kind: str, commits: str, found: Bisection) -> None:

    older, newer = commits.split("..")
    say(f"  The commits: {found.repository}/compare/{older}...{newer}")
    for moved in found.submodules.get(kind, ()):
        say(f"  They move {moved.name} too: {moved.url}")
    if not (found.failing and found.failing.of_ir()):
        return
    if not found.blame:
        say("  --checkout CLONE ranks them, and gives LLVM's and torch-mlir's commits among them.")
    arguments = _arguments_again(found)
    # It goes back to this folder, where the paths among the arguments mean what they did.
    judge = f'iree-triage bisect --git {kind} --toolchain "$OLDPWD/build" "$@"'
    script = f'{_BUILD} || exit {_SKIP}; cd "$0" || exit {_ABORT}; {judge}'
    say("  In a source tree that is configured in build/:")
    say(f"    git bisect start {newer} {older}")
    say(f"    {shell(['git', 'bisect', 'run', 'sh', '-c', script, str(Path.cwd()), *arguments])}")


def _arguments_again(found: Bisection) -> list[str]:
    """This command's arguments for judging one build. What came from stdin is saved for that."""
    given = sys.argv[sys.argv.index("bisect") + 1 :]
    ours = list(itertools.takewhile(lambda word: word != "--", given))
    kept = [
        word
        for before, word in itertools.pairwise(["", *ours])
        if before not in _NOT_FOR_ONE_BUILD and word.partition("=")[0] not in _NOT_FOR_ONE_BUILD
    ]
    command, seen = given[len(ours) :], found.failing
    is_named = seen and seen.original.program.name in (Path(word).name for word in command)
    if not seen or ("-" not in kept and (is_named or not command)):
        return [*kept, *command]

    run = run_words(seen.case) if "--run" not in kept else None
    command = seen.original.argv(str(_saved(seen.original.program)), "out.vmfb")
    running = ["--run", shlex.join(run)] if run else []
    return [*(word for word in kept if word != "-"), *running, "--", *command]


def _saved(program: Path) -> Path:

    content = program.read_bytes()
    path = cache_folder("bisections") / hashlib.sha256(content).hexdigest()[:16] / program.name
    write_atomically(path, content)
    return path
