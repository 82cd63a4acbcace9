"""Which release broke it, and which fixed it?"""

from collections.abc import Sequence
from dataclasses import dataclass

from triage.diagnosis.edges import find_edge
from triage.errors import TriageError
from triage.failure.model import Failure, Stage
from triage.kinds.crash import needs_assertions
from triage.options import DEFAULT_OPTIONS, Options
from triage.projects.iree import find, releases
from triage.projects.iree.releases import Release
from triage.projects.table import project_of
from triage.reproduction.attempts import Attempt, Result, repeat
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import Verdict, failing_ir, runnable, verdict_of


@dataclass(frozen=True)
class Bisection:
    """The edges that were found, each seen to do what its name says. `runs` are oldest first."""

    last_good: Release | None
    first_bad: Release | None
    last_bad: Release | None
    first_fixed: Release | None
    runs: tuple[Attempt, ...]
    notes: tuple[str, ...] = ()


def bisect(source: SourceName, options: Options = DEFAULT_OPTIONS) -> Bisection:
    """Starts from a toolchain that has the failure, and searches the releases on both sides."""
    state = search(*open_source(source, options))
    seen, (first, _) = failing_ir(state), runnable(state)
    if not (project := project_of(seen.case.command.tool)).has_releases:
        raise TriageError(
            f"{project.name} has no releases that can be fetched.",
            "In a source tree, judge each build with `bisect --git break --toolchain BUILD`.",
        )
    anchor = releases.by_version(first.version) if seen.runner.toolchain.is_release else None
    day = anchor.date if anchor else releases.build_date(first.version)
    usable = [
        release
        for release in releases.all_releases()
        if release != anchor and (release.has_runtime or seen.failure.stage is not Stage.RUN)
        if not options.offline or find.is_cached(release.version)
    ]
    older = [release for release in usable if day is None or release.date <= day]
    runs = {anchor: first} if anchor else {}
    notes = ["Offline, only the releases in the cache were tried."] if options.offline else []

    def edge(row: Sequence[Release], *, last_first: bool) -> tuple[Release | None, Release | None]:
        def is_bad(index: int) -> bool | None:
            try:
                toolchain = find.resolve(row[index].version, options.downloads)
            except TriageError as error:
                notes.append(f"{row[index].version} was stepped over. {error}")
                return None
            options.progress(f"running it on {toolchain.description}")
            run = runs[row[index]] = repeat(seen, state.options.runner(toolchain))
            return _is_bad(seen.failure, run, was_ported=first.was_ported)

        bad, good = find_edge(len(row), is_bad, last_first=last_first)
        return row[bad] if bad >= 0 else anchor, None if good is None else row[good]

    last_bad, first_fixed = edge(usable[len(older) :], last_first=True)
    first_bad, last_good = edge(older[::-1], last_first=False)
    in_order = tuple(runs[release] for release in releases.all_releases() if release in runs)
    return Bisection(last_good, first_bad, last_bad, first_fixed, in_order, tuple(notes))


def step(source: SourceName, options: Options) -> tuple[bool | None, str]:
    """For `git bisect run`: whether this build has the failure, or None if it cannot tell."""
    source, options = open_source(source, options)
    if not options.toolchain and not source.typed_tool:
        raise TriageError("--git judges one build.", "Name its folder with --toolchain.")
    try:
        verdict, reason = verdict_of(search(source, options))
    except TriageError as error:  # This commit did not build.
        return None, str(error)
    return {Verdict.REPRODUCED: True, Verdict.NOT_REPRODUCED: False}.get(verdict), reason


def _is_bad(failure: Failure, run: Attempt, *, was_ported: bool) -> bool | None:
    """Another failure may hide this one, and a port or a build without checks may avoid it."""
    if run.result is Result.SAME:
        return True
    unchecked = needs_assertions(failure) and not run.runner.toolchain.has_assertions()
    is_proof = run.result is Result.PASSES and not unchecked and run.was_ported == was_ported
    return False if is_proof else None
