"""The releases between which a failure came in, and those between which it went away."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from triage.core.blame import Blame
from triage.core.case import ToolCase
from triage.core.failure.model import Failure, Stage
from triage.core.kinds.crash import needs_assertions
from triage.execution.options import Options
from triage.projects.iree import find, releases
from triage.projects.releases import Release
from triage.reproduction.attempts import Attempt, Occurrence, Result, repeat
from triage.system.errors import OutOfTimeError, TriageError

_UNKNOWNS_TO_GIVE_UP = 3


def find_edge(
    count: int, is_bad: Callable[[int], bool | None], *, last_first: bool = False
) -> tuple[int, int | None]:
    """The last bad index and the good one that follows it, with only unknown ones between.

    Index -1 is known to be bad. Each probe may be a download, so steps start small and double. If
    several in a row cannot tell and none is good, neither will those beyond: the IR is too new.
    """
    bad, good, end, step = -1, None, count, count if last_first else 1
    unknown: set[int] = set()
    while untried := [i for i in range(bad + 1, end) if i not in unknown]:
        probe = untried[min(step, len(untried)) - 1 if end == count else len(untried) // 2]
        step *= 2
        match is_bad(probe):
            case True:
                bad = probe
            case False:
                good = end = probe
            case None:
                unknown.add(probe)
                beyond = sorted(index for index in unknown if index > bad)
                if good is None and len(beyond) >= _UNKNOWNS_TO_GIVE_UP:
                    end = beyond[0]
    return bad, good


@dataclass(frozen=True)
class Bisection:
    """The edges that were found, each seen to do what its name says. `runs` are oldest first."""

    last_good: Release | None
    first_bad: Release | None
    last_bad: Release | None
    first_fixed: Release | None
    runs: tuple[Attempt, ...]
    notes: tuple[str, ...] = ()
    failing: Occurrence[ToolCase] | None = None
    """The run from which the search started."""
    blame: Blame | None = None
    """With `--checkout`, the place in the source and the suspect commits."""


def bisect_releases(
    seen: Occurrence[ToolCase],
    options: Options,
    first: Attempt | None = None,
    *,
    stops_at_a_fix: bool = False,
) -> Bisection:
    """Searches the releases after the one that fails, and then those before it.

    `first` is the run in which the failure was `seen`, if its notes are to be kept.
    """
    first = first or Attempt(seen.runner, seen.original, seen.case, seen.outcome, Result.SAME)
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
            except OutOfTimeError:
                raise
            except TriageError as error:
                notes.append(f"{row[index].version} was stepped over. {error}")
                return None
            options.progress(f"running it on {toolchain.description}")
            run = runs[row[index]] = repeat(seen, replace(seen.runner, toolchain=toolchain))
            return _is_bad(seen.failure, run, was_ported=first.was_ported)

        bad, good = find_edge(len(row), is_bad, last_first=last_first)
        return row[bad] if bad >= 0 else anchor, None if good is None else row[good]

    last_bad, first_fixed = edge(usable[len(older) :], last_first=True)
    is_enough = first_fixed and stops_at_a_fix
    first_bad, last_good = edge([] if is_enough else older[::-1], last_first=False)
    in_order = tuple(runs[release] for release in releases.all_releases() if release in runs)
    return Bisection(last_good, first_bad, last_bad, first_fixed, in_order, tuple(notes), seen)


def _is_bad(failure: Failure, run: Attempt, *, was_ported: bool) -> bool | None:
    """Another failure may hide this one, and a port or a build without checks may avoid it."""
    if run.result is Result.SAME:
        return True
    unchecked = needs_assertions(failure) and not run.runner.toolchain.has_assertions()
    is_proof = run.result is Result.PASSES and not unchecked and run.was_ported == was_ported
    return False if is_proof else None
