"""Which release broke it, and which fixed it?"""

from collections.abc import Sequence
from dataclasses import dataclass

from triage.diagnosis.edges import find_edge
from triage.errors import TriageError
from triage.failure.model import Stage
from triage.kinds.likeness import needs_assertions
from triage.options import DEFAULT_OPTIONS, Options
from triage.projects.iree import find, releases
from triage.projects.iree.releases import Release
from triage.reproduction.attempts import Attempt, Result, repeat
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import Verdict, failing, verdict_of


@dataclass(frozen=True)
class Bisection:
    """Each release was seen to do what its name says. `runs` are oldest first."""

    last_good: Release | None
    first_bad: Release | None
    last_bad: Release | None
    first_fixed: Release | None
    runs: tuple[Attempt, ...]
    notes: tuple[str, ...] = ()


def bisect(source: SourceName, options: Options = DEFAULT_OPTIONS) -> Bisection:
    """Starts from a toolchain that has the failure, and searches the releases on both sides."""
    state = search(*open_source(source, options))
    seen = failing(state)
    assert seen.failure
    anchor = releases.by_version(seen.version) if seen.runner.toolchain.is_release else None
    day = anchor.date if anchor else releases.build_date(seen.version)
    usable = [
        release
        for release in releases.all_releases()
        if release != anchor and (release.has_runtime or seen.failure.stage is not Stage.RUN)
        if not options.offline or find.is_cached(release.version)
    ]
    older = [release for release in usable if day is None or release.date <= day]
    runs = {anchor: seen} if anchor else {}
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
            return _is_bad(seen, run)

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


def _is_bad(seen: Attempt, run: Attempt) -> bool | None:
    """Another failure may hide this one, and a port or a build without checks may avoid it."""
    assert seen.failure
    if run.result is Result.SAME:
        return True
    unchecked = needs_assertions(seen.failure) and not run.runner.toolchain.has_assertions()
    is_proof = run.result is Result.PASSES and not unchecked and run.was_ported == seen.was_ported
    return False if is_proof else None
