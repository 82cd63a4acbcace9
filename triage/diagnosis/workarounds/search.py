"""Tries each change on the reduced case, where that is cheap, and then on the whole model."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from reducers.engine import Effort
from triage.core.case import Case, ToolCase
from triage.core.kinds.table import headline, is_bug, is_slow, same_bug
from triage.core.outcome import Cause, Failed, Failure, Outcome, Stage
from triage.diagnosis.locating import locate
from triage.diagnosis.workarounds.changes import Change, Extent, Repaired, changes_for
from triage.diagnosis.workarounds.confirming import Confirmation, Confirmer
from triage.execution.options import Options
from triage.execution.runner import Runner
from triage.execution.steps import execute
from triage.projects.iree import find
from triage.projects.iree.translate import translate
from triage.projects.toolchain import Toolchain
from triage.reduction.oracles import with_early_limits
from triage.reduction.problems.choosing import problem_for
from triage.reproduction.attempts import Occurrence
from triage.system import process
from triage.system.errors import MachineError, OutOfTimeError, TriageError

_CALLS_TO_REDUCE = 40
_SMALL_ENOUGH = 12
_MOST_CONFIRMED = 4
"""How many changes of one extent are tried on the whole model."""
_MOST_TEXT = 1 << 20


@dataclass(frozen=True)
class Workaround:
    """Changes with which the whole model was seen to work. `case` has the changed command."""

    changes: tuple[Change, ...]
    toolchain: Toolchain
    case: ToolCase
    seen: Confirmation

    @property
    def extent(self) -> Extent:
        return max(change.extent for change in self.changes)

    @property
    def repaired(self) -> Repaired | None:
        return self.changes[0].repaired


@dataclass
class Workarounds:
    """What the search has found so far for the failure that was `seen`. `tried` counts changes."""

    seen: Occurrence[Case]
    folder: Path
    """Where the files go that the workarounds need. It exists only if they need any."""
    found: list[Workaround] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    repaired: list[tuple[str, str]] = field(default_factory=list)
    """The ops of a model that were replaced, each with what replaces it."""
    remaining: list[tuple[str | None, str]] = field(default_factory=list)
    """The ops that no repair helps, if they are known, each with its failure."""
    tried: int = 0
    finished: bool = False
    seconds: float = 0


@dataclass(frozen=True)
class _Small:
    """The reduced case. A flaky failure must stay away in all of `tries` runs."""

    runner: Runner
    case: ToolCase
    tries: int = 1


def patient(seen: Occurrence[Case]) -> Runner:
    """The runner for a whole model, which may take far longer to compile than it took to fail."""
    return seen.runner.within(seen.runner.limits.seconds or 300 + 20 * seen.outcome.seconds)


def search_changes(
    seen: Occurrence[ToolCase], options: Options, answer: Workarounds, *before: Change
) -> None:
    """Adds to `answer`. `before` are changes that have been made to get as far as `seen`."""
    options.progress("reducing the case, so that each try is quick")
    small = _reduced(seen, options.jobs)
    blame = locate(replace(seen, runner=small.runner, case=small.case), None)
    with small.case.program.open(errors="replace") as file:
        groups = changes_for(seen, blame, file.read(_MOST_TEXT))
    further: dict[Extent, tuple[Change, Occurrence[ToolCase]]] = {}

    def try_group(extent: Extent) -> None:
        promising = _promising(groups[extent], small, seen.failure, options, answer)
        for change, toolchain in itertools.islice(promising, _MOST_CONFIRMED):
            options.progress(f"confirming on the whole model: {change.summary}")
            result = confirm(extent, toolchain, case := _changed(seen.case, change, toolchain))
            if isinstance(result, Confirmation):
                answer.found.append(Workaround((*before, change), toolchain, case, result))
                return
            if isinstance(result, Failed) and not same_bug(seen.failure, result.failure):
                why = headline(result.failure)
                answer.notes.append(f"If you {change.summary}, the next failure is: {why}")
                if extent <= Extent.TYPES and result.failure.stage is Stage.COMPILE:
                    after = Occurrence(seen.runner, case, case, result)
                    further.setdefault(extent, (change, after))

    def has_one_before(extent: Extent) -> bool:
        return any(each.extent < extent for each in answer.found)

    # Side by side, runs would spoil each other's times.
    with process.Pool(1 if is_slow(seen.failure) else options.jobs) as pool:
        small = replace(small, runner=replace(small.runner, cancel=pool.cancel))
        confirm = Confirmer(seen, replace(patient(seen), cancel=pool.cancel))
        extents = [each for each in Extent if each <= Extent.TYPES or not before]
        list(pool.map(try_group, (e for e in extents if e is not Extent.EARLIER_RELEASE)))
        if not (before or has_one_before(Extent.EARLIER_RELEASE)):  # Each is a download.
            try_group(Extent.EARLIER_RELEASE)
    if further and not (before or has_one_before(Extent.ARCHITECTURE)):
        change, after = further[min(further)]
        search_changes(after, options, answer, change)


def _reduced(seen: Occurrence[ToolCase], jobs: int) -> _Small:
    """With its shapes and types as they are, since those decide which flags help."""
    try:
        problem = problem_for(seen)
    except (MachineError, OutOfTimeError):
        raise
    except TriageError:
        return _Small(seen.runner, seen.case)
    case = seen.case
    if (problem.ops or _SMALL_ENOUGH + 1) > _SMALL_ENOUGH:
        case = problem.to_keep(problem.cut_down(2, Effort(jobs, most_calls=_CALLS_TO_REDUCE)))
    runner = with_early_limits(problem.runner, seen.failure, problem.shortcuts.limits)
    return _Small(runner, case, problem.tries)


def _promising(
    changes: list[Change], small: _Small, failure: Failure, options: Options, answer: Workarounds
) -> Iterator[tuple[Change, Toolchain]]:
    """The changes that the reduced case does not rule out, in order, each with its toolchain."""
    downloads = iter(range(options.max_downloads))

    def outcome_with(change: Change, toolchain: Toolchain = small.runner.toolchain) -> Outcome:
        options.progress(f"trying on the reduced case: {change.summary}")
        runner = replace(small.runner, toolchain=toolchain)
        case = _changed(small.case, change, toolchain)
        case = case if failure.stage is Stage.RUN else replace(case, call=None)
        for _ in range(small.tries):
            if (outcome := execute(runner, case, [failure])).failure:
                break
        return outcome

    @functools.cache
    def are_useless(switches: tuple[Change, ...]) -> bool:
        """Whether the failure stays with all of them set at once, as it mostly does."""
        flags = tuple(flag for each in switches for flag in each.flags)
        seen = outcome_with(replace(switches[0], flags=flags, summary="add several flags")).failure
        return seen is not None and same_bug(failure, seen)

    for change in changes:
        toolchain = small.runner.toolchain
        if change.release:
            if not find.is_cached(change.release) and next(downloads, None) is None:
                continue
            try:
                toolchain = find.resolve(change.release, options.downloads)
            except TriageError:
                answer.notes.append(f"IREE {change.release} could not be had, and was not tried.")
                continue
        answer.tried += 1
        if change.batch and are_useless(tuple(e for e in changes if e.batch == change.batch)):
            continue
        seen = outcome_with(change, toolchain).failure
        # Another release may not read the IR as this one has printed it.
        is_unread = seen and change.release and seen.cause is Cause.BAD_IR
        # With other types, the inputs of the reduced case no longer fit.
        is_unfit = seen and change.extent is Extent.TYPES and seen.stage is Stage.RUN
        if not seen or is_unread or (is_unfit and not is_bug(seen)):
            yield change, toolchain


def _changed(case: ToolCase, change: Change, toolchain: Toolchain) -> ToolCase:
    case = change.of(case)
    return replace(case, command=translate(case.command, toolchain)[0])
