"""Tries each change on the reduced case, where that is cheap, and then on the whole model."""

import logging
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace

from reducers.engine import Effort, Engine
from reducers.model import Schedule
from triage.core.case import Case, ToolCase
from triage.core.failure.model import Cause, Failure, Stage
from triage.core.kinds.table import kind_of, same_bug
from triage.core.kinds.wording import headline
from triage.core.outcome import Failed, Passed
from triage.diagnosis.locating import locate
from triage.diagnosis.workarounds.changes import Change, Extent, Repaired, changes_for
from triage.diagnosis.workarounds.confirming import Confirmation, Confirmer
from triage.execution.options import Options
from triage.execution.runner import Runner
from triage.execution.steps import execute
from triage.projects.iree import find
from triage.projects.iree.translate import translate
from triage.projects.toolchain import Toolchain
from triage.reduction.oracles.compile_step import hasty
from triage.reduction.problem import ops_of
from triage.reduction.problems.choosing import problem_for
from triage.reproduction.attempts import Occurrence
from triage.system.errors import MachineError, OutOfTimeError, TriageError

_log = logging.getLogger(__name__)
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
class Findings:
    """What the search has found so far."""

    workarounds: list[Workaround] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tried: int = 0
    repaired: list[tuple[str, str]] = field(default_factory=list)
    remaining: list[tuple[str | None, str]] = field(default_factory=list)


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
    seen: Occurrence[ToolCase], options: Options, found: Findings, before: tuple[Change, ...] = ()
) -> None:
    """Adds to `found`. `before` are changes that have been made to get as far as `seen`."""
    options.progress("reducing the case, so that each try is quick")
    small = _reduced(seen, options.jobs)
    blame = locate(replace(seen, runner=small.runner, case=small.case), None)
    with small.case.program.open(errors="replace") as file:
        groups = changes_for(seen, blame, file.read(_MOST_TEXT))
    confirm, further = Confirmer(seen, patient(seen)), []
    for extent, changes in groups.items():
        if extent is Extent.EARLIER_RELEASE and found.workarounds:  # Each is a download.
            continue
        if before and extent > Extent.TYPES:
            break
        with closing(_promising(changes, small, seen.failure, options, found)) as promising:
            for _, (change, runner) in zip(range(_MOST_CONFIRMED), promising, strict=False):
                options.progress(f"confirming on the whole model: {change.summary}")
                case, toolchain = _changed(seen.case, change, runner), runner.toolchain
                result = confirm(change.extent, toolchain, case)
                if isinstance(result, Confirmation):
                    found.workarounds.append(Workaround((*before, change), toolchain, case, result))
                    break
                why = headline(result.failure) if result.failure else "it was not seen to work"
                _log.debug("%s helps only the reduced case: %s", change.summary, why)
                if isinstance(result, Failed) and not same_bug(seen.failure, result.failure):
                    found.notes.append(f"If you {change.summary}, the next failure is: {why}")
                    if extent <= Extent.TYPES and result.failure.stage is Stage.COMPILE:
                        further.append((change, Occurrence(seen.runner, case, case, result)))
    stays = any(each.extent < Extent.ARCHITECTURE for each in found.workarounds)
    if further and not before and not stays:
        search_changes(further[0][1], options, found, (further[0][0],))


def _reduced(seen: Occurrence[ToolCase], jobs: int) -> _Small:
    """With its shapes and types as they are, since those decide which flags help."""
    try:
        problem = problem_for(seen)
    except (MachineError, OutOfTimeError):
        raise
    except TriageError:
        return _Small(seen.runner, seen.case)
    case = seen.case
    if (problem.ops_before or ops_of(problem.start) or _SMALL_ENOUGH + 1) > _SMALL_ENOUGH:
        cuts = Schedule(problem.schedule.tiers[:2], problem.schedule.opening)
        effort = Effort(jobs, most_calls=_CALLS_TO_REDUCE)
        case = problem.to_keep(Engine(problem.start, problem, effort).run(cuts))
    runner = hasty(problem.runner, seen.failure, problem.shortcuts.limits)
    return _Small(runner, case, problem.tries)


def _promising(
    changes: Sequence[Change], small: _Small, failure: Failure, options: Options, found: Findings
) -> Generator[tuple[Change, Runner], None, None]:
    """The changes that the reduced case does not rule out, in order, each with its toolchain."""
    cancel, downloads = threading.Event(), iter(range(options.max_downloads))

    def screen(change: Change) -> Runner | None:
        runner = replace(small.runner, cancel=cancel)
        if change.release:
            if not find.is_cached(change.release) and next(downloads, None) is None:
                return None
            with suppress(TriageError):
                runner = replace(runner, toolchain=find.resolve(change.release, options.downloads))
            if runner.toolchain is small.runner.toolchain:
                found.notes.append(f"IREE {change.release} could not be had, and was not tried.")
                return None
        case = _changed(small.case, change, runner)
        case = case if failure.stage is Stage.RUN else replace(case, call=None)
        for _ in range(small.tries):
            if not isinstance(outcome := execute(runner, case), Passed):
                break
        # Another release may not read the IR as this one has printed it.
        is_unread = change.release and outcome.failure and outcome.failure.cause is Cause.BAD_IR
        is_other_check = outcome.failure and not kind_of(outcome.failure).is_bug and case.call
        is_for_its_types = is_other_check and change.extent is Extent.TYPES
        return runner if isinstance(outcome, Passed) or is_unread or is_for_its_types else None

    # A release may be a download, which waits until it is known to be needed.
    is_lazy = any(change.release for change in changes)
    pool = ThreadPoolExecutor(options.jobs)
    try:
        runners = map(screen, changes) if is_lazy else pool.map(screen, changes)
        for change in changes:
            options.progress(f"trying on the reduced case: {change.summary}")
            found.tried += 1
            if runner := next(runners):
                yield change, runner
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)


def _changed(case: ToolCase, change: Change, runner: Runner) -> ToolCase:
    case = change.of(case)
    return replace(case, command=translate(case.command, runner.toolchain)[0])
