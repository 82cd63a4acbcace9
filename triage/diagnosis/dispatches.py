"""Finds the wrong or slow dispatch, how two builds differ in it, and the costly passes."""

import difflib
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from triage.core.blame import Blame, Cost
from triage.core.case import Build, Call, Command, Tolerance, ToolCase
from triage.core.kinds.table import is_at_a_limit, is_slow, is_wrong_result
from triage.core.outcome import Failure, Location, Stage
from triage.execution.pinpoint.dumps import Compilation
from triage.execution.pinpoint.lines import UNTIL_CONFIGURED, dispatches_at, number_of
from triage.execution.pinpoint.profile import profile
from triage.execution.references.builds import compiler_of
from triage.execution.runner import Runner
from triage.execution.runtime import values
from triage.execution.runtime.comparison import comparisons, difference
from triage.execution.runtime.compiled import Compiled
from triage.execution.timing import ROUNDS, TimingRunner, benchmarked, untimed
from triage.projects.iree.calls import for_the_runtime, on_build
from triage.projects.iree.tools import TRACE_DISPATCHES, dispatch_in
from triage.reproduction.attempts import Occurrence
from triage.system import process
from triage.system.errors import TriageError

_HEADER = re.compile(r"=== (\S*_dispatch_\d+)\S*?(?:::(\S+))? (inputs|outputs) ===")
_LONGEST_DIFF = 80
_MOST = 5
_DUMP_BENCHMARKS = "--iree-hal-dump-executable-benchmarks-to"
_CONFIGURATION = re.compile(r"(?:lowering_config|translation_info) = .*>(?=[,}])")


class _Traced(NamedTuple):
    """One run of a dispatch, with its tensors as the runtime printed them."""

    executable: str
    name: str
    inputs: list[str]
    outputs: list[str]


def with_wrong_dispatch(found: Blame, seen: Occurrence[ToolCase]) -> Blame:
    """`found` with the dispatch of a wrong result and, against a release, the pass and the diff."""
    ours, call = Compilation(seen.runner, seen.case), seen.outcome.call
    if not (call and is_wrong_result(seen.failure)):
        return found
    build = seen.case.call.reference if seen.case.call else None
    build = build if isinstance(build, Build) else None
    dispatch = _first_wrong(ours, call, build) if build else None
    if not dispatch and found.first_wrong and (name := found.first_wrong.name):
        place = re.fullmatch(r"(.*):(\d+)", name)
        at = Location(place[1], int(place[2])) if place else Location(name)
        dispatch = next(iter(dispatches_at(ours, [at])), None)
    if dispatch and build and build.toolchain:
        found = _with_pass_diff(found, ours, _on_build(ours, build), dispatch)
    return replace(found, dispatch=dispatch)


def _with_configuration(found: Blame, ours: Compilation, build: Build, dispatch: str) -> Blame:
    """`found` with how the dispatch is configured on the two builds, or else how it is lowered."""
    theirs = _on_build(ours, build)
    own, other = (_configured(each, dispatch) for each in (ours, theirs))
    if not (own and other):
        return found
    if _CONFIGURATION.findall("".join(own)) == _CONFIGURATION.findall("".join(other)):
        return _with_pass_diff(found, ours, theirs, dispatch)
    passes = ours.setting(UNTIL_CONFIGURED).passes()
    choosing = (name for name in passes if name.endswith("lowering-strategy"))
    return replace(found, pass_name=next(choosing, None), diff=_diff(other, own, theirs, ours))


def _configured(step: Compilation, dispatch: str) -> list[str]:
    """The lines of the dispatch's function, once its lowering strategy is chosen."""
    function = rf"(?ms)^( *)func\.func @{re.escape(number_of(dispatch))}[_(].*?^\1}}\n"
    found = re.search(function, "".join(step.output(UNTIL_CONFIGURED)))
    return textwrap.dedent(found[0]).splitlines(keepends=True) if found else []


def _diff(old: list[str], new: list[str], *builds: Compilation) -> str:
    """The diff from the reference's lines to ours, headed by their releases if those differ."""
    first, second = (each.runner.toolchain.version for each in builds)
    names = ("the reference", "this build") if first == second else (first, second)
    return "".join(islice(difflib.unified_diff(old, new, *names, n=1), _LONGEST_DIFF))


def _first_wrong(ours: Compilation, call: Call, build: Build) -> str | None:
    """The first dispatch whose outputs are not the reference's, though its inputs are."""
    tolerance = ours.runner.tolerance
    with process.scratch() as here, process.scratch() as there:
        right = _trace(_on_build(ours, build), on_build(call, build), there)
        for own, expected in zip(_trace(ours, call, here), right, strict=False):
            # Builds that cut the program up differently cannot be compared from there on.
            if own.executable != expected.executable:
                return None
            if _differ(own.outputs, expected.outputs, tolerance):
                return None if _differ(own.inputs, expected.inputs, tolerance) else own.name
    return None


def _with_pass_diff(found: Blame, ours: Compilation, theirs: Compilation, name: str) -> Blame:
    """`found` with the first pass after which a dispatch differs on the builds, and the diff."""
    stages, previous = dict(_stages(theirs, name)), None
    for stage, lines in _stages(ours, name):
        # A pass that only one build has is compared with what came before it.
        if (right := stages.get(stage, previous)) is not None and right != lines:
            return replace(found, pass_name=stage[0], diff=_diff(right, lines, theirs, ours))
        previous = lines
    return found


def _on_build(step: Compilation, build: Build) -> Compilation:
    runner, command = compiler_of(build, step.runner)
    return Compilation(runner, replace(step.case, command=command))


def _trace(step: Compilation, call: Call, folder: Path) -> Iterator[_Traced]:
    program, command = step.case.program, step.case.command.setting(TRACE_DISPATCHES)
    if step.runner.compile(program, command, folder).failure:
        return
    module = Compiled(step.runner, program, command, folder, step.outline)
    module.run(replace(for_the_runtime(call), expect=None), stderr=(log := folder / "trace"))
    inputs: list[str] = []
    with suppress(FileNotFoundError), log.open(encoding="latin-1") as lines:
        for header in filter(None, map(_HEADER.match, lines)):
            tensors = list(iter(lambda: next(lines, "").strip(), ""))
            if header[3] == "inputs":
                inputs = tensors
            else:
                yield _Traced(header[1], header[2] or header[1], inputs, tensors)


def _differ(ours: list[str], theirs: list[str], tolerance: Tolerance) -> bool:
    with suppress(TriageError):  # Such as a type that we do not read.
        if ours != theirs:
            actual = [array for text in ours for array in values.parse(text)]
            return bool(difference(comparisons(actual, values.arrays_of(theirs), tolerance)))
    return False


def _stages(step: Compilation, dispatch: str) -> Iterator[tuple[tuple[str, int], list[str]]]:
    """The dispatch's function after each pass, by the pass and how often it has come before."""
    number = re.escape(number_of(dispatch))
    start = re.compile(rf'\s*"\w+\.func"\(.*sym_name = "{number}[_"]')
    counts = Counter[str]()
    with step.dumps("--mlir-print-ir-after-all") as dumps:
        for dump in dumps:
            at = next((at for at, line in enumerate(dump.lines) if start.match(line)), None)
            if at is not None:
                counts[dump.pass_name] += 1
                yield (dump.pass_name, counts[dump.pass_name]), _body(dump.lines[at:])


def _body(lines: list[str]) -> list[str]:
    """The lines inside the op that begins `lines`, with values numbered from the first on."""
    indent, numbers = len(lines[0]) - len(lines[0].lstrip()), dict[str, int]()
    end = next((at for at, line in enumerate(lines) if line.startswith(" " * indent + "})")), None)
    return [
        re.sub(r"%\w+", lambda name: f"%{numbers.setdefault(name[0], len(numbers))}", line[indent:])
        for line in lines[1:end]
    ]


def with_costs(found: Blame, runner: Runner, case: ToolCase, failure: Failure | None) -> Blame:
    """`found` with the costs, if they are what is asked about. A slow compile runs to its end."""
    is_asked = is_at_a_limit(failure) if failure else isinstance(runner, TimingRunner)
    if not is_asked:
        return found
    step = Compilation(untimed(runner), case)
    if failure and failure.stage is Stage.RUN:
        costs = _of_running(runner, case) if is_slow(failure) else ()
        worst = costs[0].name.partition(" ")[0] if costs else found.dispatch
        found = replace(found, dispatch=worst, costly_dispatches=costs)
        if isinstance(runner, TimingRunner) and costs and worst:
            build = runner.reference(case.program, case.command, case.call)
            return _with_configuration(found, step, build, worst) if build else found
        return found
    links = bool(failure and "Link" in (failure.pass_name or ""))
    passes, dispatches = profile(step, links=links)
    pass_name = found.pass_name or (passes[0].name if passes else None)
    return replace(found, pass_name=pass_name, costly_passes=passes, costly_dispatches=dispatches)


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
                module = Compiled(runner, path, command, folder, None)
                rounds = (benchmarked(module, Call()).values() for _ in range(ROUNDS))
                if least := min((max(each) for each in rounds if each), default=None):
                    times[number_of(name)] = least
    return times
