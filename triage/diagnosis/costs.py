"""Finds the passes and the dispatches that the time or the memory goes to."""

from dataclasses import replace
from pathlib import Path

from triage.core.blame import Blame, Cost
from triage.core.call import Call
from triage.core.case import ToolCase
from triage.core.command import Command
from triage.core.failure.model import Failure, Stage
from triage.core.kinds.table import kind_of
from triage.diagnosis.dispatches import with_difference
from triage.execution.pinpoint.dispatch_lines import number_of
from triage.execution.pinpoint.profile import profile
from triage.execution.runner import Runner
from triage.execution.runtime.compiled import Compiled
from triage.execution.timing import TimingRunner, benchmarked, untimed
from triage.projects.iree.tools import dispatch_in
from triage.system import process

_DUMP_BENCHMARKS = "--iree-hal-dump-executable-benchmarks-to"
_MOST = 5


def with_costs(found: Blame, runner: Runner, case: ToolCase, failure: Failure | None) -> Blame:
    """`found` with the costs, if they are what is asked about. A slow compile runs to its end."""
    is_asked = kind_of(failure).is_runaway if failure else isinstance(runner, TimingRunner)
    if not is_asked:
        return found
    if failure and failure.stage is Stage.RUN:
        costs = _of_running(runner, case) if kind_of(failure).is_measured else ()
        worst = costs[0].name.partition(" ")[0] if costs else found.dispatch
        found = replace(found, dispatch=worst, costly_dispatches=costs)
        if isinstance(runner, TimingRunner) and costs:
            build = runner.reference(case.program, case.command, case.call)
            return with_difference(found, untimed(runner), case, build) if build else found
        return found
    links = bool(failure and "Link" in (failure.pass_name or ""))
    passes, dispatches = profile(untimed(runner), case.program, case.command, links=links)
    costliest = passes[0].name if passes else None
    found = replace(found, pass_name=found.pass_name or costliest)
    return replace(found, costly_passes=passes, costly_dispatches=dispatches)


def _of_running(runner: Runner, case: ToolCase) -> tuple[Cost, ...]:
    """Each dispatch alone, those first that have lost most to the one of their name there."""
    ours, theirs = _dispatch_times(untimed(runner), case.program, case.command), {}
    if isinstance(runner, TimingRunner):
        with runner.on_the_reference(case.program, case.command) as (other, _):
            theirs = _dispatch_times(other.runner, case.program, other.command) if other else {}

    def cost(name: str) -> Cost:
        there = f" ({theirs[name] * 1e3:.3g} ms on the reference)" if name in theirs else ""
        return Cost(name + there, ours[name])

    names = sorted(ours, key=lambda name: ours[name] - theirs.get(name, 0), reverse=True)
    return tuple(map(cost, names[:_MOST]))


def _dispatch_times(runner: Runner, program: Path, command: Command) -> dict[str, float]:
    """From the benchmark that the compiler writes for each dispatch of static shape."""
    times: dict[str, float] = {}
    with process.scratch() as folder:
        runner.compile(program, command.setting(f"{_DUMP_BENCHMARKS}=benchmarks"), folder)
        for path in sorted(folder.glob("benchmarks/*.mlir")):
            name = dispatch_in(path.read_text(errors="replace"))
            if name and not runner.compile(path, command, folder).failure:
                each = benchmarked(Compiled(runner, path, command, folder, None), Call())
                times |= {number_of(name): max(each.values())} if each else {}
    return times
