"""The releases between which a failure came in, and those between which it went away."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from triage.core.blame import Blame
from triage.core.case import Case, ScriptCase
from triage.core.kinds.crash import needs_assertions
from triage.core.outcome import Failure, Stage
from triage.execution.options import Options
from triage.projects.interface import MovedSubmodule
from triage.projects.releases import Release, Releases
from triage.reproduction.attempts import Attempt, Occurrence, Result, repeat
from triage.reproduction.scripts import on_release, project_of_case
from triage.system.errors import OutOfTimeError, TriageError

_UNKNOWNS_TO_GIVE_UP = 3
_ONLY_THE_NEWEST = "A page of nightlies lists only the newest ones, and IREE's has 900."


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
    failing: Occurrence[Case] | None = None
    """The run from which the search started."""
    blame: Blame | None = None
    """With `--checkout`, the place in the source and the suspect commits."""
    repository: str = ""
    submodules: Mapping[str, Sequence[MovedSubmodule]] = field(default_factory=dict)
    """With `--checkout`, those that were moved at the `break` and at the `fix`."""

    @property
    def edges(self) -> dict[str, tuple[Release | None, Release | None]]:
        """The older and the newer build at the `break` and at the `fix`."""
        return {"break": (self.last_good, self.first_bad), "fix": (self.last_bad, self.first_fixed)}


Edge = tuple[Release | None, Release | None]
"""The furthest build that has the failure, and the next one, which passes."""


def bisect_releases(
    seen: Occurrence[Case],
    options: Options,
    first: Attempt | None = None,
    *,
    stops_at_a_fix: bool = False,
) -> Bisection:
    """Searches the releases after the one that fails and those before it, and then the nightlies.

    `first` is the run in which the failure was `seen`, if its notes are to be kept.
    """
    first = first or Attempt(seen.runner, seen.original, seen.case, seen.outcome, Result.SAME)
    releases = project_of_case(seen.case).releases
    assert releases
    builds = _Builds(seen, first, releases, options)
    anchor, day = builds.anchor, releases.build_date(first.version)
    day = anchor.date if anchor else day
    usable = [
        release
        for release in releases.all()
        if release != anchor and (release.has_runtime or seen.failure.stage is not Stage.RUN)
        if not options.offline or releases.is_cached(release.version)
    ]
    older = [release for release in usable if day is None or release.date <= day]
    fix = builds.edge(usable[len(older) :], anchor, last_first=True)
    is_enough = fix[1] and stops_at_a_fix
    break_ = builds.edge([] if is_enough else older[::-1], anchor, last_first=False)
    if options.downloads.find_links:
        fix, break_ = builds.by_day(fix), builds.by_day(break_) if break_[1] else break_
    last_bad, first_fixed, first_bad, last_good = map(builds.with_commit, (*fix, *break_))
    runs = tuple(builds.runs[each] for each in sorted(builds.runs, key=lambda each: each.date))
    notes = ["Offline, only the releases in the cache were tried."] * options.offline
    found = Bisection(last_good, first_bad, last_bad, first_fixed, runs, (*notes, *builds.notes))
    return replace(found, failing=seen, repository=releases.repository)


class _Builds:
    """Runs one failure's case on releases and nightlies, each at most once."""

    def __init__(
        self, seen: Occurrence[Case], first: Attempt, releases: Releases, options: Options
    ) -> None:
        self._seen, self._first, self._releases, self._options = seen, first, releases, options
        self.anchor = None
        if seen.runner.toolchain.is_release or isinstance(seen.case, ScriptCase):
            name, day = first.version, releases.build_date(first.version)
            nightly = Release(name, name, day, "") if day else None
            self.anchor = releases.by_version(name) or nightly
        self.runs = {self.anchor: first} if self.anchor else {}
        self.notes: list[str] = []
        self._commits = {first.version: releases.commit_of(seen.runner.toolchain)}

    def edge(self, row: Sequence[Release], bad: Release | None, *, last_first: bool) -> Edge:
        """The edge in a `row` of builds that leads away from the `bad` one."""
        last, good = find_edge(len(row), lambda at: self._is_bad(row[at]), last_first=last_first)
        return row[last] if last >= 0 else bad, None if good is None else row[good]

    def by_day(self, edge: Edge) -> Edge:
        """The edge among the nightlies inside it or, if none passes, among all later ones."""
        bad, good = edge
        if not bad:
            return edge
        start, end = sorted((bad.date, good.date if good else date.max))
        row = [each for each in self._nightlies if start < each.date < end]
        if good and not any(each.date <= start + timedelta(days=1) for each in self._nightlies):
            since = f"before {row[0].date}" if row else f"from {start} to {end}"
            self.notes.append(f"No nightly {since} is on offer. {_ONLY_THE_NEWEST}")
        row.sort(key=lambda each: abs(each.date - bad.date))
        return self.edge([*row, *filter(None, [good])], bad, last_first=True)

    def with_commit(self, build: Release | None) -> Release | None:
        """A nightly's commit is known only once it has been fetched."""
        return build and replace(build, commit=build.commit or self._commits[build.version])

    @functools.cached_property
    def _nightlies(self) -> list[Release]:
        try:
            return self._releases.nightlies(self._options.downloads)
        except OutOfTimeError:
            raise
        except TriageError as error:
            self.notes.append(f"The nightlies could not be listed. {error}")
            return []

    def _is_bad(self, build: Release) -> bool | None:
        seen, releases = self._seen, self._releases
        if build not in self.runs:
            # Looking the first build up keeps it from being dropped from the cache as unused.
            releases.is_cached(self._first.version)
            try:
                runner = on_release(seen.runner, seen.case, releases, build.version)
            except OutOfTimeError:
                raise
            except TriageError as error:
                self.notes.append(f"{build.version} was stepped over. {error}")
                return None
            self._options.progress(f"running it on {runner.toolchain.description}")
            self.runs[build] = repeat(seen, runner)
            self._commits[build.version] = build.commit or releases.commit_of(runner.toolchain)
        return _is_bad(seen.failure, self.runs[build], was_ported=self._first.was_ported)


def _is_bad(failure: Failure, run: Attempt, *, was_ported: bool) -> bool | None:
    """Another failure may hide this one, and a port or a build without checks may avoid it."""
    if run.result is Result.SAME:
        return True
    unchecked = needs_assertions(failure) and not run.runner.toolchain.has_assertions()
    is_proof = run.result is Result.PASSES and not unchecked and run.was_ported == was_ported
    return False if is_proof else None
