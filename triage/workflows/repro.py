"""Does it fail, and as reported?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from triage.corpus.known import Known, known_cases
from triage.execution import invalidity, outline, with_stack
from triage.failure.model import RUNAWAYS, Failure, Kind, Stage
from triage.kinds.likeness import needs_assertions
from triage.kinds.signature import Signature
from triage.model.case import Case
from triage.options import DEFAULT_OPTIONS, Options
from triage.projects.iree import find
from triage.reproduction.attempts import Attempt, Result, attempt, repeat
from triage.reproduction.flakiness import Steadiness, probed
from triage.reproduction.scripts import script_runner
from triage.reproduction.search import Search, search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import Verdict, verdict_of
from triage.runtime.entry import unchecked_indexing


@dataclass(frozen=True)
class Reproduction:
    """`found` shows the failure. `latest` is on our own wheels; `controls` are said to work."""

    verdict: Verdict
    reason: str
    claimed: tuple[Failure, ...] = ()
    runs: tuple[Attempt, ...] = ()
    found: Attempt | None = None
    latest: Attempt | None = None
    controls: tuple[Attempt, ...] = ()
    rate: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    known: tuple[Known, ...] = ()


def reproduce(source: SourceName, options: Options = DEFAULT_OPTIONS) -> Reproduction:
    """Runs what the source holds, on the release that it names and on our own."""
    state = search(*open_source(source, options))
    rate = None
    if first := state.found:
        rate = _rate(state, first)
        state.attempts[-1] = with_run_time_stack(first)
    found, latest = state.found, _on_our_own_wheels(state)
    runs = state.attempts + ([latest] if latest and latest not in state.attempts else [])
    controls = state.source.controls if found and not found.case.is_script else ()
    return Reproduction(
        *verdict_of(state),
        claimed=state.claimed,
        runs=tuple(runs),
        found=found,
        latest=latest,
        controls=tuple(repeat(found, found.runner, control) for control in controls if found),
        rate=rate,
        known=tuple(known_cases(found.failure)) if found and found.failure else (),
        notes=(*state.source.notes, *_notes(state, latest), *(cautions(found) if found else ())),
    )


def with_run_time_stack(seen: Attempt) -> Attempt:
    assert seen.failure
    failure = with_stack(seen.runner, seen.case, seen.failure)
    return replace(seen, outcome=replace(seen.outcome, failure=failure))


def cautions(seen: Attempt) -> Iterator[str]:
    """Reasons to think that the fault is not the compiler's."""
    assert seen.failure
    if seen.case.is_script:
        return
    if invalidity(seen.runner, seen.case, seen.failure):
        yield "The error comes from verifying the input, before any pass has run."
    if seen.failure.stage is not Stage.RUN or seen.failure.kind in RUNAWAYS:
        return
    if (module := outline(seen.runner, seen.case)) and (ops := unchecked_indexing(module)):
        yield (
            f"The input may itself read out of bounds: {ops[0].name} does not check its indices, "
            "and a select after it does not undo the read. Check the index values first."
        )


def difference(bad: Case, good: Case) -> str:
    """What a command that works does otherwise."""
    flags = [(*c.compile.flags, *(c.run.flags if c.run else ())) for c in (bad, good)]
    parts = [f"with {good.origin}"] if good.program != bad.program else []
    if removed := [flag for flag in flags[0] if flag not in flags[1]]:
        parts.append(f"without {' '.join(removed)}")
    if added := [flag for flag in flags[1] if flag not in flags[0]]:
        parts.append(f"with {' '.join(added)}")
    return ", ".join(parts) or "with the same command"


def _rate(state: Search, found: Attempt) -> tuple[int, int] | None:
    assert found.failure
    if found.failure.kind in RUNAWAYS or found.case.is_script:
        return None
    runs = sum(a.original is found.original and a.version == found.version for a in state.attempts)
    known = Steadiness(Signature.of(found.failure), 1, runs)
    return probed(known, found.runner, found.case, found.outcome.seconds).rate


def _on_our_own_wheels(state: Search) -> Attempt | None:
    best, own = state.most_telling, find.installed()
    if best and best.case.is_script:
        own = script_runner(best.case, DEFAULT_OPTIONS).toolchain
    if best is None or best.runner.toolchain.folder == own.folder:
        return best
    runner = state.options.runner(own)
    state.options.progress(f"running it on {own.description}")
    if best.result is Result.SAME:
        return repeat(best, runner)
    earlier = (
        a
        for a in state.attempts
        if a.runner.toolchain.folder == own.folder and a.original is best.original
    )
    return next(earlier, None) or attempt(runner, best.original, state.sought)


def _notes(state: Search, latest: Attempt | None) -> Iterator[str]:
    found = state.found
    if found and len(state.source.cases) > 1 and found.original.origin:
        yield f"The input was {found.original.origin}."
    if any(frame.doubtful for claim in state.claimed for frame in claim.frames):
        yield "The reported stack is wrongly named: it gives only the nearest exported symbols."
    asserted = any(map(needs_assertions, state.sought))
    if asserted and found and found.failure and not needs_assertions(found.failure):
        yield "The report shows an assertion. This build has none, and crashes in the same place."
    elif asserted and found and latest and latest.result is Result.PASSES:
        yield f"{latest.version} has no assertions, so its pass does not prove a fix."
    if found and found.failure and found.failure.kind is Kind.HANG:
        yield f"A hang here means no end within {found.runner.limits.seconds or 0:g} s (--timeout)."
