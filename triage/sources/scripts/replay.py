"""Watches what a script gives to IREE, and turns that into ordinary cases."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice, product
from pathlib import Path
from typing import Any

import numpy as np

from triage.core.case import Approximate, Call, Datum, ScriptCase, Tolerance, ToolCase
from triage.core.kinds.table import is_exception, is_wrong_result
from triage.core.outcome import Cause, Failure, Outcome, Stage
from triage.execution.references.builds import other_cpu_targets
from triage.execution.runner import Runner
from triage.execution.runtime.entry import find_entry
from triage.execution.runtime.values import Array, ValueType, spelled
from triage.execution.steps import execute
from triage.projects import arguments
from triage.projects.flag_roles import anchored
from triage.projects.iree import find
from triage.projects.iree.calls import DEVICE, IGNORED, MODULE_FLAGS, call_of
from triage.projects.iree.toolchain import in_site
from triage.projects.iree.tools import ADDED_BY_THE_PYTHON_API, COMPILER, OPTIMIZER, RUNTIME
from triage.projects.toolchain import Toolchain
from triage.sources.scripts.running import fresh, run_in, through
from triage.sources.scripts.triage_shim.journal import EVENTS
from triage.system import process

Saved = Mapping[str, Any]
"""An array in a file: see `array`."""
_MOST_TRIED = 12
_RAISED_BY_A_TOOL = re.compile(r"\b(?:CompilerTool|CalledProcess)Error\b")
_RAISED_BY_HAND = re.compile(r"^ +raise .*\n(?: .*\n)?\w.*\n?\Z", re.MULTILINE)


@dataclass(frozen=True)
class Event:
    """`ok` is None for a step that the script died in.

    | `kind` | What happened |
    |---|---|
    | tool, api | `argv` ran on `program` or on one of `files`, with the IREE installed at `home` |
    | call | `function` was called with `inputs` on `driver`, and gave `results` |
    | mismatch | NumPy found that the two `inputs` differ |
    | library, installed | `program` was loaded; the second is part of a package |
    | built | `program` is what TVM built last |
    """

    id: str
    kind: str
    ok: bool | None = None
    argv: Sequence[str] = ()
    cwd: str = ""
    program: str = ""
    files: Mapping[str, str] = field(default_factory=dict)
    home: str | None = None
    function: str = ""
    driver: str | None = None
    inputs: Sequence[Saved] = ()
    results: Sequence[Saved] = ()
    rtol: float | None = None
    atol: float | None = None


@dataclass(frozen=True)
class Observation:
    outcome: Outcome
    events: tuple[Event, ...]

    def of(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.kind in kinds]


def observe(runner: Runner, case: ScriptCase) -> Observation:
    """Runs the script under the shim. The files that its events name are kept until we exit."""
    (journal := process.lasting_scratch() / EVENTS).touch()
    start = fresh(runner, through("observe", str(journal.parent)))
    outcome = run_in(process.lasting_scratch(), case, start)
    steps: dict[str, dict[str, Any]] = {}
    for line in journal.read_text().splitlines():
        with contextlib.suppress(ValueError):  # The script died in the middle of a line.
            details = json.loads(line)
            steps.setdefault(details["id"], {}).update(details)
    return Observation(outcome, tuple(Event(**each) for each in steps.values() if "kind" in each))


def array(saved: Saved) -> Array:
    """Loads an array that the script's journal has saved."""
    return np.fromfile(saved["path"], saved["dtype"]).reshape(saved["shape"])


def is_call(step: Event) -> bool:
    return step.kind == "call" or arguments.tool_name(step.argv[0]) == RUNTIME


def toolchain_of(step: Event) -> Toolchain:
    """The one that the script itself used for a compile step."""
    if step.kind == "tool" and step.home:
        return find.for_typed(step.home)
    sites = Path(step.home or "").parents
    return next(filter(None, map(in_site, sites)), None) or find.installed()


def compiled(step: Event) -> ToolCase | None:
    """The case of a compile step. None for one without IR, such as asking for the targets."""
    invocation = _parsed(step)
    program = step.program or next(filter(None, map(step.files.get, invocation.inputs)), None)
    if not program:
        return None
    given = (flag for flag in invocation.command.flags if flag not in ADDED_BY_THE_PYTHON_API)
    flags = tuple(flag for flag in given if "/iree-lld" not in flag)
    command = anchored(replace(invocation.command, flags=flags), Path(step.cwd))
    return ToolCase(Path(program), command, origin="the IR that the script compiles")


def _parsed(step: Event) -> arguments.Invocation:
    def read_flag_file(name: str) -> str:
        with contextlib.suppress(OSError):
            return Path(step.cwd, name).read_text(errors="replace")
        return ""

    return arguments.parse(step.argv, read_flag_file, step.files.__contains__)


@dataclass(frozen=True)
class Captured:
    """A compile step with a call that may have been to its module. `results` are the script's."""

    compiled: ToolCase
    call: Call
    types: Sequence[ValueType | None] = ()
    results: tuple[Array, ...] = ()

    @property
    def case(self) -> ToolCase:
        return replace(self.compiled, call=self.call)

    def gave(self, outputs: Sequence[Array]) -> bool:
        """Whether a replay has the script's results, and so is of the module that it called."""
        return all(map(_is_same, self.results, outputs))

    def expecting(self, seen: Array, wanted: Array) -> Call | None:
        """The call with the `wanted` value as its expected result, if it gave the one `seen`."""
        for at, (result, type_) in enumerate(zip(self.results, self.types, strict=False)):
            if type_ and _is_same(result, seen) and wanted.size in (1, result.size):
                expected: list[Datum] = [IGNORED] * len(self.results)
                expected[at] = type_.holding(np.resize(wanted, result.shape))
                call = replace(self.call, expect=Approximate(tuple(expected)))
                return spelled(call, process.lasting_scratch())
        return None


def _is_same(one: Array, other: Array) -> bool:
    if one.size != other.size or other.dtype.kind in "SU":
        return False
    with np.errstate(all="ignore"):
        values = [each.astype(np.complex128).ravel() for each in (one, other)]
    return np.array_equal(values[0], values[1], equal_nan=True)


def calls(runner: Runner, call: Event, cases: Sequence[ToolCase]) -> Iterator[Captured]:
    """`call` after each of the compile steps that has its function."""
    for case in (each for each in cases if each.command.tool == COMPILER):
        if call.kind == "tool":
            run = _parsed(call).command.without(*MODULE_FLAGS)
            yield Captured(case, call_of(anchored(run, Path(call.cwd))))
            continue
        module = runner.outline(case)
        entry = module and find_entry(module, call.function)
        types = [each for each in entry.arguments if each] if entry else []
        if entry and len(types) == len(entry.arguments) == len(call.inputs):
            inputs = tuple(map(ValueType.holding, types, map(array, call.inputs)))
            device = (f"{DEVICE}={call.driver}",) if call.driver else ()
            made = spelled(Call(call.function, inputs, flags=device), process.lasting_scratch())
            yield Captured(case, made, entry.results, tuple(map(array, call.results)))


@dataclass(frozen=True)
class Replay:
    """Cases that stand for a script, on its own IREE. Without a `failure`, all of them pass."""

    runner: Runner
    cases: tuple[ToolCase, ...]
    failure: Failure | None = None


def replay(seen: Observation, runner: Runner) -> Replay | None:
    """Runs what was captured without the script. None if it has to stay a script."""
    steps = seen.of("tool", "api", "call")
    builds = [step for step in steps if not is_call(step)]
    if not builds:
        return None
    steps = [step for step in steps if step.argv != [OPTIMIZER] or not step.ok]  # Only parsing.
    replayer = _Replayer(seen, replace(runner, toolchain=toolchain_of(builds[-1])), steps)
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
    is_own = failure.stage is Stage.SCRIPT and is_exception(failure) and failure.frames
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
    if not is_exception(failure):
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
        if is_call(step):
            stage, cases = Stage.RUN, [call.case for call in self._calls([step])]
        else:
            cases = list(filter(None, [compiled(step)]))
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
            if is_wrong_result(failure) and call.gave(outcome.outputs):
                return Replay(runner, (case,), failure)
        return None

    def _comparisons(self) -> Iterator[tuple[Captured, Call, Runner]]:
        """With the script's expected values if we saw them, else with another target's."""
        calls = self._calls(self.steps)
        for mismatch in self.seen.of("mismatch")[-1:]:
            as_strict = replace(self.runner, tolerance=Tolerance(mismatch.rtol, mismatch.atol))
            one, other = map(array, mismatch.inputs)
            # When two results are compared, the one that is under test is by custom the first.
            for pair, call in product([(one, other), (other, one)], calls):
                if expecting := call.expecting(*pair):
                    yield call, expecting, self.runner
                    if self.runner.tolerance == Tolerance():
                        yield call, expecting, as_strict
        for call in calls:
            reference = other_cpu_targets(call.compiled.command)[0]
            yield call, replace(call.call, reference=reference), self.runner

    def _calls(self, steps: list[Event]) -> list[Captured]:
        """The latest first."""
        runs = [step for step in reversed(steps) if is_call(step)]
        earlier = (self._compiled(self.steps[: self.steps.index(step)]) for step in runs)
        found = map(partial(calls, self.runner), runs, earlier)
        return list(islice(chain.from_iterable(found), _MOST_TRIED))

    def _compiled(self, steps: list[Event]) -> list[ToolCase]:
        built = (step for step in reversed(steps) if step.ok and not is_call(step))
        return list(islice(filter(None, map(compiled, built)), _MOST_TRIED))
