"""Finds the captured cases that do by themselves what they did in the script."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from triage.execution.steps import execute
from triage.failure.model import Cause, Failure, Stage
from triage.kinds.table import kind_of
from triage.model.call import Call
from triage.model.case import ToolCase
from triage.model.tolerance import Tolerance
from triage.projects.iree.tools import OPTIMIZER
from triage.references.target import other_cpu_targets
from triage.runner import Runner
from triage.scripts import captured
from triage.scripts.observing import Event, Observation

_MOST_TRIED = 12
_RAISED_BY_A_TOOL = re.compile(r"\b(?:CompilerTool|CalledProcess)Error\b")
_RAISED_BY_HAND = re.compile(r"^ +raise .*\n(?: .*\n)?\w.*\n?\Z", re.MULTILINE)


@dataclass(frozen=True)
class Replay:
    """Cases that stand for a script, on its own IREE. Without a `failure`, all of them pass."""

    runner: Runner
    cases: tuple[ToolCase, ...]
    failure: Failure | None = None


def replay(seen: Observation, runner: Runner) -> Replay | None:
    """Runs what was captured without the script. None if it has to stay a script."""
    steps = seen.of("tool", "api", "call")
    builds = [step for step in steps if not captured.is_call(step)]
    if not builds:
        return None
    steps = [step for step in steps if step.argv != [OPTIMIZER] or not step.ok]  # Only parsing.
    replayer = _Replayer(seen, replace(runner, toolchain=captured.toolchain_of(builds[-1])), steps)
    if steps and _ended_the_script(steps[-1], seen):
        return replayer.failing(steps[-1])
    if seen.outcome.failure is None:
        return replayer.passing()
    return replayer.wrong() if _is_a_failed_check(seen) else None


def _ended_the_script(last: Event, seen: Observation) -> bool:
    """As opposed to having been caught, with the script going on to a failure of its own."""
    failure = seen.outcome.failure
    if last.ok or not failure:
        return last.ok is False
    is_own = failure.stage is Stage.SCRIPT and kind_of(failure).is_raised and failure.frames
    # In process, a failure is a result of False, and what the script makes of it is up to it.
    if last.kind == "api" or not is_own or _is_a_failed_check(seen):
        return True
    raised_by_the_runtime = any("iree/runtime/" in (frame.file or "") for frame in failure.frames)
    return raised_by_the_runtime or bool(_RAISED_BY_A_TOOL.match(failure.message))


def _could_explain(alone: Failure, ending: Failure | None, step: Event) -> bool:
    if ending and step.ok is None:
        return alone.kind == ending.kind
    # The tools may reject a flag or a pass that the library takes.
    return alone.cause is not Cause.BAD_FLAG or step.kind != "api"


def _is_a_failed_check(seen: Observation) -> bool:
    failure = seen.outcome.failure
    if not failure or not kind_of(failure).is_raised:
        return False
    is_deliberate = not failure.frames or _RAISED_BY_HAND.search(seen.outcome.log)
    return bool(is_deliberate) or failure.message.startswith("AssertionError")


@dataclass(frozen=True)
class _Replayer:
    seen: Observation
    runner: Runner
    steps: list[Event]

    def failing(self, step: Event) -> Replay | None:
        stage, ending = Stage.COMPILE, self.seen.outcome.failure
        if captured.is_call(step):
            stage, cases = Stage.RUN, [call.case for call in self._calls([step])]
        else:
            cases = list(filter(None, [captured.compiled(step)]))
        for case in cases:
            failure = execute(self.runner, case).failure
            if failure and failure.stage is stage and _could_explain(failure, ending, step):
                return Replay(self.runner, (case,), failure)
        return None

    def passing(self) -> Replay | None:
        """Another toolchain or a reference may yet find fault with them."""
        called = [call.case for call in self._calls(self.steps)]
        cases = [case for case in called if not execute(self.runner, case).failure]
        programs = {case.program for case in cases}
        uncalled = [case for case in self._compiled(self.steps) if case.program not in programs]
        cases += [case for case in uncalled if not execute(self.runner, case).failure]
        return Replay(self.runner, tuple(cases)) if cases else None

    def wrong(self) -> Replay | None:
        for call, compared, runner in self._comparisons():
            outcome = execute(runner, case := replace(call.compiled, call=compared))
            failure = outcome.failure
            if failure and kind_of(failure).is_in_results and call.gave(outcome.outputs):
                return Replay(runner, (case,), failure)
        return None

    def _comparisons(self) -> Iterator[tuple[captured.Captured, Call, Runner]]:
        """With the script's expected values if we saw them, else with another target's."""
        calls = self._calls(self.steps)
        for mismatch in self.seen.of("mismatch")[-1:]:
            as_strict = replace(self.runner, tolerance=Tolerance(mismatch.rtol, mismatch.atol))
            for call in sorted(calls, key=lambda call: not call.is_first_in(mismatch)):
                if expecting := call.expecting(mismatch):
                    yield call, expecting, self.runner
                    if self.runner.tolerance == Tolerance():
                        yield call, expecting, as_strict
        for call in calls:
            reference = other_cpu_targets(call.compiled.command)[0]
            yield call, replace(call.call, reference=reference), self.runner

    def _calls(self, steps: list[Event]) -> list[captured.Captured]:
        """The latest first."""
        found = (
            call
            for step in filter(captured.is_call, reversed(steps))
            for call in captured.calls(
                self.runner, step, self._compiled(self.steps[: self.steps.index(step)])
            )
        )
        return list(islice(found, _MOST_TRIED))

    def _compiled(self, steps: list[Event]) -> list[ToolCase]:
        built = (step for step in reversed(steps) if step.ok and not captured.is_call(step))
        return list(islice(filter(None, map(captured.compiled, built)), _MOST_TRIED))
