"""Holds a step's CPU time against what is usual: for the program's size, or on a reference."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from triage.core.case import Build, Call, Command, ToolCase
from triage.core.kinds.table import is_at_a_limit
from triage.core.outcome import Cause, Failed, Outcome, Passed, Stage, cannot_run, slow_run
from triage.execution.references.builds import compiler_of
from triage.execution.references.table import compared
from triage.execution.runner import Runner
from triage.execution.runtime.compiled import Compiled
from triage.projects.iree.calls import on_build
from triage.projects.iree.devices import devices_for, is_gpu
from triage.projects.iree.tools import BENCHMARKER
from triage.system import process
from triage.system.errors import TriageError
from triage.system.process import Usage

LEAST = Usage(cpu_seconds=3, memory=3 << 29)
"""No compile that takes less is slow."""
_SECONDS_FOR_AN_OP = 0.05
_MEMORY_FOR_A_BYTE = 20
_TIMES_THE_REFERENCE = 3
_MARGIN = 1.5
"""What the search has found slow is confirmed against an allowance that is so much lower."""

_SLOWER_BY = 0.5
_LEAST_SECONDS_MORE = 2e-4
"""Releases differ in the fixed cost of a call by less than this."""
ROUNDS = 3
_BENCHMARK = ("--benchmark_format=json", "--benchmark_min_time=0.05", "--benchmark_repetitions=1")
_TIMES = re.compile(
    r'"name": "BM_([^"/]*).*?"real_time": (\S+),\s+"cpu_time": (\S+),\s+"time_unit": "(\w+)"', re.S
)
_UNITS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


@dataclass(frozen=True)
class TimingRunner(Runner):
    """A runner for which being slow is a failure. `against` is the value of `--against`."""

    against: str | None = None
    margin: float = 1

    def compile(
        self, program: Path, command: Command, folder: Path, stderr: Path | None = None
    ) -> Outcome:
        """Stops the compiler at its allowance, which is worked out only if it comes near."""
        least = self._lowered(LEAST)
        first = self._held_to(least).compile(program, command, folder, stderr)
        if not is_at_a_limit(first.failure):
            return first
        if not (allowance := self.allowance(program, command)):
            message = f"--against {self.against} does not compile it, so there is no time to go by"
            return cannot_run(Stage.COMPILE, Cause.BAD_INPUT, message)
        used = first.usage
        if used.cpu_seconds >= allowance.cpu_seconds or used.memory >= allowance.memory:
            return first
        return self._held_to(allowance).compile(program, command, folder, stderr)

    def allowance(self, program: Path, command: Command) -> Usage | None:
        """What compiling the program may take. None if the reference fails on it."""
        if not self.reference(program, command):
            outline = untimed(self).outline(ToolCase(program, command))
            seconds = LEAST.cpu_seconds + _SECONDS_FOR_AN_OP * (outline.op_count if outline else 0)
            memory = LEAST.memory + _MEMORY_FOR_A_BYTE * program.stat().st_size
        elif used := self.usage_on_the_reference(program, command):
            seconds = max(LEAST.cpu_seconds, _TIMES_THE_REFERENCE * used.cpu_seconds)
            memory = max(LEAST.memory, _TIMES_THE_REFERENCE * used.memory)
        else:
            return None
        return self._lowered(Usage(seconds, memory))

    def usage_on_the_reference(self, program: Path, command: Command) -> Usage | None:
        with self.on_the_reference(program, command) as (_, outcome):
            return outcome.usage if outcome and not outcome.failure else None

    def reference(self, program: Path, command: Command, call: Call | None = None) -> Build | None:
        """The other build that `against` names for this case, if it names one."""
        with suppress(TriageError):
            case = self.against and compared(ToolCase(program, command, call), self.against)
            if case and case.call and isinstance(case.call.reference, Build):
                return case.call.reference
        return None

    @contextmanager
    def on_the_reference(
        self, program: Path, command: Command
    ) -> Iterator[tuple[Compiled | None, Outcome | None]]:
        """The reference's module, if it makes one, and how compiling it went."""
        if not (build := self.reference(program, command)):
            yield None, None
            return
        runner, command = compiler_of(build, untimed(self))
        with process.scratch() as folder:
            outcome = runner.compile(program, command, folder)
            module = Compiled(runner, program, command, folder, None)
            yield None if outcome.failure else module, outcome

    def _lowered(self, usage: Usage) -> Usage:
        return Usage(usage.cpu_seconds / self.margin, int(usage.memory / self.margin))

    def _held_to(self, usage: Usage) -> Runner:
        memory = min(usage.memory, self.limits.memory or process.default_memory())
        limits = replace(self.limits, cpu_seconds=usage.cpu_seconds, memory=memory)
        return replace(untimed(self), limits=limits)


def untimed(runner: Runner) -> Runner:
    """The same runner, which lets a slow step come to its end."""
    return replace(Runner(**runner.settings), limits=replace(runner.limits, cpu_seconds=None))


def lenient(runner: Runner) -> Runner:
    """The runner for confirming a result, so that noise cannot undo what the search has seen."""
    return replace(runner, margin=_MARGIN) if isinstance(runner, TimingRunner) else runner


def timed(module: Compiled, passed: Outcome) -> Outcome:
    """A call that has passed, or a failure if it is timed and is slower than on the reference."""
    runner = module.runner
    if not (isinstance(runner, TimingRunner) and runner.against and isinstance(passed, Passed)):
        return passed
    if not passed.call or not (times := times_of(runner, module, passed.call)):
        unknown = f"{BENCHMARKER} could not time the call on both builds."
        return replace(passed, omitted=(*passed.omitted, unknown))
    ours, theirs = times
    said = f"a call takes {ours * 1e3:.3g} ms, and {theirs * 1e3:.3g} ms on the reference"
    if ours - theirs < max(_SLOWER_BY * theirs, _LEAST_SECONDS_MORE) / runner.margin**2:
        return replace(passed, notes=(*passed.notes, f"It is not slow: {said}."))
    return Failed(slow_run(said), seconds=passed.seconds, ran=True, call=passed.call)


def times_of(runner: TimingRunner, module: Compiled, call: Call) -> tuple[float, float] | None:
    """The seconds of a call, on this build and on the reference.

    Noise only ever adds time, so each is the least of a few rounds, which the two take in turns.
    """
    build = runner.reference(module.program, module.command, call)
    with runner.on_the_reference(module.program, module.command) as (other, _):
        if not (build and other):
            return None
        sides = ((module, call), (replace(other, outline=module.outline), on_build(call, build)))
        rounds = [[sum(benchmarked(*side).values()) for side in sides] for _ in range(ROUNDS)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    return (ours, theirs) if ours and theirs else None


def benchmarked(module: Compiled, call: Call) -> dict[str, float]:
    """The seconds of one call of each function that was timed: CPU time, unless it is a GPU's."""
    flags = Command(BENCHMARKER, call.flags).setting(*_BENCHMARK).flags
    launcher = replace(call.launcher, tool=BENCHMARKER)
    call = replace(call, expect=None, flags=flags, launcher=launcher)
    outcome = replace(module, runner=untimed(module.runner)).run(call)
    is_on_a_gpu = any(map(is_gpu, devices_for(module.command, call)))
    found = [] if outcome.failure else _TIMES.findall(outcome.log)
    return {
        name: float(wall if is_on_a_gpu else cpu) * _UNITS[unit] for name, wall, cpu, unit in found
    }
