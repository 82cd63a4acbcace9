"""Looks for a source's failure on the toolchains that are likely to have it."""

import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from triage.errors import OutOfTimeError, TriageError
from triage.failure.model import Failure, Stage
from triage.failure.symbols import name_frames
from triage.intake.commands.typed import read_run
from triage.intake.source import Source
from triage.kinds.table import kind_of
from triage.model.case import ScriptCase
from triage.options import Options
from triage.projects.iree import dumps, find, releases
from triage.projects.table import project_of, toolchain_for
from triage.references.table import compared
from triage.reproduction.attempts import Attempt, Result, attempt, script_attempt
from triage.reproduction.scripts import run_once, script_case
from triage.toolchain.model import Toolchain

_MOST_RELEASES = 6
_RETRY_SECONDS = 1.0
_MOST_RETRIES = 9


@dataclass
class Search:
    """The runs made for a source. In `claimed`, dumps from a release that was tried are named."""

    source: Source
    options: Options
    claimed: tuple[Failure, ...]
    attempts: list[Attempt] = field(default_factory=list)
    unavailable: dict[str, str] = field(default_factory=dict)
    """Releases that could not be had, and why."""
    implied: tuple[Failure, ...] = ()
    """What a script's claimed failure is when its IR is compiled and run without it."""
    nearest: Toolchain | None = None
    """The one that a script has used itself."""

    @property
    def found(self) -> Attempt | None:
        """The run that reproduced."""
        return next((each for each in self.attempts if each.result is Result.SAME), None)

    @property
    def is_over(self) -> bool:
        """Whether more runs would tell nothing: it reproduced, or the machine is at fault."""
        return any(each.result is Result.SAME or each.machine_fault for each in self.attempts)

    @property
    def sought(self) -> list[Failure]:
        """The claims that can be a bug. A rejected flag in a log is none."""
        claims = (*self.claimed, *self.implied)
        return [claim for claim in claims if kind_of(claim).is_bug]

    @property
    def lacks_consent(self) -> bool:
        """Whether there is a script that may not be run."""
        script = self.source.script
        return script is not None and not (script.trusted or self.options.allow_exec)

    @property
    def most_telling(self) -> Attempt | None:
        """The run that ended the search, else the first that got somewhere, else the first."""
        faults = (each for each in self.attempts if each.machine_fault)
        ran = (a for a in self.attempts if a.result is not Result.CANNOT_RUN or not a.failure)
        return self.found or next(itertools.chain(faults, ran, self.attempts), None)


def search(source: Source, options: Options) -> Search:
    """Runs the source's cases, and its script if need be, until its failure shows."""
    limits = (kind_of(claim).claimed_seconds for claim in source.claimed)
    options = replace(options, timeout=options.timeout or next(filter(None, limits), None))
    state = _try_cases(Search(source, options, source.claimed))
    if source.script and _needs_the_script(state):
        return _try_script(state, script_case(source, source.script))
    return state


def _try_cases(state: Search) -> Search:
    source, options = state.source, state.options
    fit = source.typed_tool is None or options.toolchain is not None
    for toolchain in _toolchains(state) if source.cases else ():
        state.claimed = tuple(_named(claim, toolchain, source.tool) for claim in state.claimed)
        for case in source.cases:
            options.progress(f"running {case.origin or 'the case'} on {toolchain.description}")
            state.attempts.append(attempt(options.runner(toolchain), case, state.sought, fit=fit))
            if state.is_over:
                return state
    _retry_in_case_it_is_flaky(state, fit=fit)
    return state


def _needs_the_script(state: Search) -> bool:
    """A report's script runs only if what was read from it cannot settle the matter."""
    best = state.most_telling
    if state.is_over or state.lacks_consent:
        return False
    if best is None or best.result is Result.CANNOT_RUN or state.source.incomplete:
        return True
    return not state.sought or any(claim.stage is not Stage.COMPILE for claim in state.sought)


def _try_script(before: Search, script: ScriptCase) -> Search:
    """Goes on with the cases that the script gives, else with the script as the case."""
    options, ran = before.options, run_once(script, before.options)
    own = script_attempt(ran.runner, ran.case, ran.outcome, before.sought)
    source = replace(before.source, notes=(*before.source.notes, *ran.notes))
    if not (replay := ran.replay):
        return replace(before, source=source, attempts=[own, *before.attempts])
    cases = [replace(c, call=read_run(options.run)) if options.run else c for c in replay.cases]
    cases = [compared(case, options.against) if options.against else case for case in cases]
    source = replace(source, cases=tuple(cases), incomplete=(), missing=None)
    options = replace(options, rtol=replay.runner.tolerance.rtol, atol=replay.runner.tolerance.atol)
    is_claimed = before.sought and own.result is Result.SAME
    implied = (replay.failure,) if replay.failure and is_claimed else ()
    nearest = replay.runner.toolchain
    return _try_cases(Search(source, options, before.claimed, implied=implied, nearest=nearest))


def _retry_in_case_it_is_flaky(state: Search, *, fit: bool) -> None:
    first = state.most_telling
    if not first or (first.failure and first.result is not Result.PASSES):
        return
    deadline = time.monotonic() + _RETRY_SECONDS - first.outcome.seconds
    for _ in range(_MOST_RETRIES):
        if time.monotonic() > deadline:
            return
        again = attempt(first.runner, first.original, state.sought, fit=fit)
        if again.result is Result.SAME:
            state.attempts.append(again)
            return


def _named(claim: Failure, toolchain: Toolchain, tool: str) -> Failure:
    if all(frame.function and not frame.doubtful for frame in claim.frames):
        return claim
    return replace(claim, frames=name_frames(claim.frames, toolchain.binaries(tool)))


def likely_versions(source: Source) -> list[str]:
    """The releases to try, in order. A stack dump knows its release better than its reporter."""
    if source.version is None:
        return []
    dumped = (r for claim in source.claimed for r in dumps.releases_matching(claim.frames))
    named = releases.named(source.version)
    ranked = [*sorted(dumped, key=lambda r: r != named), *releases.likely(source.version)]
    return list(dict.fromkeys(release.version for release in ranked))


def _toolchains(state: Search) -> Iterator[Toolchain]:
    source, options = state.source, state.options
    project = project_of(source.tool)
    if options.toolchain or source.typed_tool:
        yield toolchain_for(source.tool, options.toolchain, options.downloads)
    elif state.nearest:
        yield state.nearest
        if source.version:
            yield from _releases(state, likely_versions(source))
    elif source.version is None or not project.has_releases:
        yield project.latest(source.tool)
    else:
        yield from _releases(state, _unpublished(state) + likely_versions(source))


def _unpublished(state: Search) -> list[str]:
    """Nightlies that the report names, if the user has said where to find them."""
    named = state.source.version.versions if state.source.version else ()
    others = (v for v in named if releases.parse_version(v) and not releases.by_version(v))
    return [version for version in others if state.options.find_links or find.is_cached(version)]


def _releases(state: Search, versions: Sequence[str]) -> Iterator[Toolchain]:
    """Our own wheels cost nothing, so they come second at the latest."""
    own, downloads, tried = find.installed().version, 0, 0
    for version in dict.fromkeys([*versions[:1], own, *versions]):
        if tried == _MOST_RELEASES:
            return
        if not find.is_cached(version):
            if downloads == state.options.max_downloads:
                state.unavailable.setdefault(version, "The limit on downloads was reached.")
                continue
            downloads += 1
        try:
            toolchain = find.resolve(version, state.options.downloads)
        except OutOfTimeError:
            raise
        except TriageError as error:
            state.unavailable[version] = str(error)
        else:
            tried += 1
            yield toolchain
