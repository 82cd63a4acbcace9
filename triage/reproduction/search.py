"""Looks for a source's failure on the toolchains that are likely to have it."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from triage.errors import TriageError
from triage.failure.model import Failure, Kind, Stage
from triage.failure.symbols import name_frames
from triage.intake.commands.typed import read_run
from triage.intake.source import Source
from triage.model.case import COMPILER
from triage.options import Options
from triage.projects.iree import dumps, find, releases
from triage.reproduction.attempts import Attempt, Result, attempt, script_attempt
from triage.reproduction.scripts import run_once
from triage.reproduction.sources import compared
from triage.toolchain.model import Toolchain

HANG_SECONDS = 20
"""For a report that claims a hang, unless the user gives a limit."""
_MOST_RELEASES = 6
_RETRY_SECONDS = 1.0
_MOST_RETRIES = 9


@dataclass
class Search:
    """`claimed` has names for the frames of dumps that came from a release that was tried."""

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
        return next((each for each in self.attempts if each.result is Result.SAME), None)

    @property
    def sought(self) -> list[Failure]:
        """The claims that can be a bug. A rejected flag in a log is none."""
        claims = (*self.claimed, *self.implied)
        return [claim for claim in claims if claim.kind is not Kind.NOT_STARTED]

    @property
    def lacks_consent(self) -> bool:
        """Whether there is a script that may not be run."""
        script = self.source.script
        return script is not None and not (script.trusted or self.options.allow_exec)

    @property
    def most_telling(self) -> Attempt | None:
        """The one that reproduced, else the first that ran, else the first."""
        ran = (each for each in self.attempts if each.result is not Result.CANNOT_RUN)
        return self.found or next(ran, None) or next(iter(self.attempts), None)


def search(source: Source, options: Options) -> Search:
    if options.timeout is None and any(claim.kind is Kind.HANG for claim in source.claimed):
        options = replace(options, timeout=HANG_SECONDS)
    state = _try_cases(Search(source, options, source.claimed))
    return _try_script(state) if _needs_the_script(state) else state


def _try_cases(state: Search) -> Search:
    source, options = state.source, state.options
    fit = source.typed_tool is None or options.toolchain is not None
    for toolchain in _toolchains(state) if source.cases else ():
        state.claimed = tuple(_named(claim, toolchain) for claim in state.claimed)
        for case in source.cases:
            options.progress(f"running {case.origin or 'the case'} on {toolchain.description}")
            state.attempts.append(attempt(options.runner(toolchain), case, state.sought, fit=fit))
            if state.found:
                return state
    _retry_in_case_it_is_flaky(state, fit=fit)
    return state


def _needs_the_script(state: Search) -> bool:
    """A report's script runs only if what was read from it cannot settle the matter."""
    best = state.most_telling
    if not state.source.script or state.found or state.lacks_consent:
        return False
    if best is None or best.result is Result.CANNOT_RUN or state.source.incomplete:
        return True
    return not state.sought or any(claim.stage is not Stage.COMPILE for claim in state.sought)


def _try_script(before: Search) -> Search:
    """Goes on with the cases that the script gives, else with the script as the case."""
    options, ran = before.options, run_once(before.source, before.options)
    own = script_attempt(ran.runner, ran.case, ran.outcome, before.sought)
    source = replace(before.source, notes=(*before.source.notes, *ran.notes))
    if not (replay := ran.replay):
        return replace(before, source=source, attempts=[own, *before.attempts])
    cases = [replace(c, run=read_run(options.run)) if options.run else c for c in replay.cases]
    cases = [compared(case, options.against) if options.against else case for case in cases]
    source = replace(source, cases=tuple(cases), incomplete=(), missing=None)
    options = replace(options, rtol=replay.runner.tolerance.rtol, atol=replay.runner.tolerance.atol)
    is_claimed = before.sought and own.result is Result.SAME
    implied = (replay.failure,) if replay.failure and is_claimed else ()
    nearest = replay.runner.toolchain
    return _try_cases(Search(source, options, before.claimed, implied=implied, nearest=nearest))


def _retry_in_case_it_is_flaky(state: Search, *, fit: bool) -> None:
    first = state.most_telling
    if not first or first.result is not Result.PASSES:
        return
    deadline = time.monotonic() + _RETRY_SECONDS - first.outcome.seconds
    for _ in range(_MOST_RETRIES):
        if time.monotonic() > deadline:
            return
        again = attempt(first.runner, first.original, state.sought, fit=fit)
        if again.result is Result.SAME:
            state.attempts.append(again)
            return


def _named(claim: Failure, toolchain: Toolchain) -> Failure:
    if all(frame.function and not frame.doubtful for frame in claim.frames):
        return claim
    return replace(claim, frames=name_frames(claim.frames, toolchain.binaries(COMPILER)))


def likely_versions(source: Source) -> list[str]:
    """A stack dump knows its release better than the reporter does."""
    if source.version is None:
        return []
    dumped = (r for claim in source.claimed for r in dumps.releases_matching(claim.frames))
    named = releases.named(source.version)
    ranked = [*sorted(dumped, key=lambda r: r != named), *releases.likely(source.version)]
    return list(dict.fromkeys(release.version for release in ranked))


def _toolchains(state: Search) -> Iterator[Toolchain]:
    source, options = state.source, state.options
    if options.toolchain:
        yield find.resolve(options.toolchain, options.downloads)
    elif state.nearest:
        yield state.nearest
        if source.version:
            yield from _releases(state, likely_versions(source))
    elif source.typed_tool:
        yield find.for_typed(source.typed_tool)
    elif source.version is None:
        yield _for_tool(source.cases[0].compile.tool)
    else:
        yield from _releases(state, _unpublished(state) + likely_versions(source))


def _for_tool(tool: str) -> Toolchain:
    return find.installed() if find.installed().launcher(tool) else find.for_typed(tool)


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
        except TriageError as error:
            state.unavailable[version] = str(error)
        else:
            tried += 1
            yield toolchain
