"""Does it fail, and as reported?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from triage.core.case import ScriptCase, ToolCase
from triage.core.kinds.crash import needs_assertions
from triage.core.kinds.table import Sought, kind_of
from triage.core.outcome import REFUSALS, Failure
from triage.corpus import dedup, gathering, grouping
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.execution.steps import invalidity
from triage.projects.table import project_of
from triage.reproduction import attempts, flakiness, matching, scripts, versions
from triage.reproduction.attempts import Attempt, Occurrence, Result
from triage.reproduction.controls import run_controls
from triage.reproduction.search import Search, search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import Verdict, cautions, verdict_of
from triage.system.errors import TriageError
from triage.system.progress import Progress, bar

_LONGEST_LINE = 300


@dataclass(frozen=True)
class Grounds:
    """The run that a verdict rests on, the report's line that it matched, and what was assumed."""

    run: Attempt
    matched: str | None
    assumed: tuple[str, ...]


@dataclass(frozen=True)
class Reproduction:
    """The verdict with its runs: `found` fails, `latest` is the newest, `controls` should work."""

    verdict: Verdict
    reason: str
    claimed: tuple[Failure, ...] = ()
    runs: tuple[Attempt, ...] = ()
    found: Attempt | None = None
    latest: Attempt | None = None
    controls: tuple[Attempt, ...] = ()
    rate: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    known: tuple[dedup.Known, ...] = ()
    grounds: Grounds | None = None
    cause: tuple[object, Failure] | None = None
    """For one of several: a key that those with one cause share, and the failure with its op."""


def reproduce(source: SourceName, options: Options = DEFAULT_OPTIONS) -> Reproduction:
    """Runs what the source holds, on the release that it names and on our own."""
    state = search(*open_source(source, options))
    rate, controls, known, warnings = None, [], [], []
    if state.found and (seen := state.found.occurrence):
        if of_ir := seen.of_ir():
            rate, of_ir = _rate(state, of_ir), attempts.with_run_time_stack(of_ir)
            state.attempts[-1] = replace(state.found, outcome=of_ir.outcome)
            controls = list(run_controls(state, seen))
            warnings = list(cautions(of_ir))
        known = list(dedup.known_cases((of_ir or seen).failure, seen=of_ir))
    grounds = _grounds(state)
    found, latest = state.found, _on_the_latest(state)
    runs = state.attempts + ([latest] if latest and latest not in state.attempts else [])
    return Reproduction(
        *verdict_of(state),
        claimed=state.claimed,
        runs=tuple(runs),
        found=found,
        latest=latest,
        controls=tuple(controls),
        rate=rate,
        known=tuple(known),
        grounds=grounds,
        notes=(*state.source.notes, *_notes(state, latest), *warnings),
    )


def reproduce_each(
    members: Sequence[gathering.Member], options: Options = DEFAULT_OPTIONS
) -> Iterator[Reproduction]:
    """Yields each answer with its cause. A source that cannot be read does not stop the rest."""
    for number, member in enumerate(members):
        progress = partial(_with_bar, options.progress, bar(number, len(members)))
        try:
            opened = gathering.open_one(member, replace(options, progress=progress), None)
            answer = reproduce(opened.source, opened.options)
            if seen := answer.found and answer.found.occurrence:
                failure, key = grouping.with_cause(seen)
                is_telling = key and not kind_of(failure).has_generic_signature(failure)
                answer = replace(answer, cause=(key if is_telling else number, failure))
            yield answer
        except (TriageError, OSError) as error:
            yield Reproduction(Verdict.CANNOT_TELL, str(error))


def _with_bar(progress: Progress, drawn: str, text: str) -> None:
    progress(f"{drawn} {text}")


def _grounds(state: Search) -> Grounds | None:
    if not (run := state.best_attempt):
        return None
    seen, source = run.occurrence, state.source
    matched = matching.matched_line(seen.outcome, state.sought, source.words) if seen else None
    of_others = {note for case in source.cases for note in case.omitted}
    assumed = [*(note for note in source.notes if note not in of_others), *run.case.omitted]
    assumed += (note for note in run.notes if note not in run.outcome.notes)
    if seen and source.words and not matched:
        assumed.append("The failure could not be compared with any output in the report.")
    is_theirs = run.version in (*state.reported, *source.versions)
    if source.version and not (state.is_toolchain_chosen or is_theirs):
        is_near = run.version in versions.nearest_versions(source)
        why = "is the nearest release" if is_near else "was tried in its place"
        assumed.append(f"The reporter's own release is not known or not here: {run.version} {why}.")
        missed = (each for each in state.reported if seen and each in state.unavailable)
        assumed += (f"{each} could not be tried. {state.unavailable[each]}" for each in missed)
    return Grounds(run, matched and matched[:_LONGEST_LINE], tuple(dict.fromkeys(assumed)))


def _rate(state: Search, seen: Occurrence[ToolCase]) -> tuple[int, int] | None:
    # These are failures only because the report says so, which a bare rerun does not know.
    is_refusal = seen.failure.cause in REFUSALS or invalidity(seen.runner, seen.case, seen.failure)
    if is_refusal or seen.failure.results:
        return None
    runs = sum(a.original is seen.original and a.runner == seen.runner for a in state.attempts)
    known = flakiness.Flakiness(Sought(seen.failure), 1, runs)
    return known.probed(seen.runner, seen.case, seen.outcome.seconds).rate


def _on_the_latest(state: Search) -> Attempt | None:
    best = state.best_attempt
    if best is None or best.machine_fault:
        return best
    tool, own = best.case.command.tool, best.runner.toolchain
    if isinstance(best.case, ScriptCase):
        own = scripts.script_runner(best.case, DEFAULT_OPTIONS).toolchain
    elif releases := (project := project_of(tool)).releases:
        own, newest = project.latest(tool, state.options.downloads), releases.all()[-1]
        if own.is_release and releases.age_key(own.version) < releases.age_key(newest.rc):
            note = f"{project.name} {newest.version} could not be fetched, so today's result is"
            notes = (*state.source.notes, f"{note} that of {own.version}.")
            state.source = replace(state.source, notes=notes)
    if best.runner.toolchain.folder == own.folder:
        return best
    runner = state.options.runner(own)
    state.options.progress(f"running it on {own.description}")
    if best.occurrence:
        return attempts.repeat(best.occurrence, runner)
    for run in state.attempts:
        if run.runner.toolchain.folder == own.folder and run.original is best.original:
            return run
    return attempts.attempt(runner, best.original, state.sought, words=state.source.words)


def _notes(state: Search, latest: Attempt | None) -> Iterator[str]:
    found = state.found
    if found and state.source.broken_install:
        yield state.source.broken_install
    if found and found.failure and found.failure.cause in REFUSALS and not found.case.before:
        yield "The tool turns down what it was given, as reported. That need not be a bug."
    if any(frame.doubtful for claim in state.claimed for frame in claim.frames):
        yield "The reported stack is wrongly named: it gives only the nearest exported symbols."
    asserted = any(map(needs_assertions, state.sought))
    if asserted and found and found.failure and not needs_assertions(found.failure):
        where = "in the same place" if any(map(matching.is_shown, state.sought)) else "instead"
        yield f"The report shows an assertion. This build has none, and crashes {where}."
    elif asserted and found and latest and latest.result is Result.PASSES:
        yield f"{latest.version} has no assertions, so its pass does not prove a fix."
    kind = kind_of(found.failure) if found and found.failure else None
    if found and kind and (seconds := kind.exceeded_limits(found.runner.limits).seconds):
        yield f"Later runs count as a {kind.noun} after {seconds:g} s. --timeout changes that."
