"""Finds the wrong or slow dispatch, how two builds differ in it, and the costly passes."""

import difflib
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from triage.core.blame import Blame, Cost, ModelOp
from triage.core.case import Build, Call, Command, Tolerance, ToolCase
from triage.core.kinds.table import is_at_a_limit, is_slow, is_wrong_result
from triage.core.outcome import Failure, Location, Stage
from triage.execution.pinpoint.dumps import dumps_of, passes_run
from triage.execution.pinpoint.lines import (
    PHASES_OF_ONE_DISPATCH,
    dispatches_at,
    number_of,
)
from triage.execution.pinpoint.profile import profile
from triage.execution.references.builds import compiler_of
from triage.execution.runner import MODULE, Runner
from triage.execution.runtime import values
from triage.execution.runtime.comparison import comparisons, difference
from triage.execution.runtime.compiled import Compiled
from triage.execution.timing import ROUNDS, TimingRunner, benchmarked, untimed
from triage.projects.iree.calls import for_the_runtime, on_build
from triage.projects.iree.tools import COMPILE_TO, TRACE_DISPATCHES, dispatch_in
from triage.reproduction.attempts import Occurrence
from triage.system import process
from triage.system.errors import TriageError

_HEADER = re.compile(r"=== (\S*_dispatch_\d+)\S*?(?:::(\S+))? (inputs|outputs) ===")
_LONGEST_DIFF = 80
_UNTIL_CONFIGURED = f"{COMPILE_TO}={PHASES_OF_ONE_DISPATCH[0]}"
_CONFIGURATION = re.compile(r"(?:lowering_config|translation_info) = .*>(?=[,}])")


@dataclass(frozen=True)
class Traced:
    """One run of a dispatch, with its tensors as the runtime printed them."""

    executable: str
    name: str
    inputs: list[str]
    outputs: list[str]


def with_wrong_dispatch(found: Blame, seen: Occurrence[ToolCase]) -> Blame:
    """`found` with the dispatch of a wrong result and, against a release, the pass and the diff."""
    runner, case, call = seen.runner, seen.case, seen.outcome.call
    if not (call and is_wrong_result(seen.failure)):
        return found
    build = case.call.reference if case.call else None
    build = build if isinstance(build, Build) else None
    dispatch = _first_wrong(runner, case, call, build) if build else None
    if found.first_wrong and not dispatch:
        dispatch = _dispatch_with(runner, case, found.first_wrong)
    if dispatch and build and build.toolchain:
        pass_name, diff = _first_differing_pass(runner, case, build, dispatch) or (None, None)
        found = replace(found, pass_name=pass_name, diff=diff)
    return replace(found, dispatch=dispatch)


def with_difference(found: Blame, runner: Runner, case: ToolCase, build: Build) -> Blame:
    """`found` with how its dispatch is configured on the two builds, or else is lowered."""
    if not (dispatch := found.dispatch):
        return found
    other, command = compiler_of(build, runner)
    ours = _configured(runner, case, dispatch)
    theirs = _configured(other, replace(case, command=command), dispatch)
    if not (ours and theirs):
        return found
    if _CONFIGURATION.findall("".join(ours)) == _CONFIGURATION.findall("".join(theirs)):
        pass_name, diff = _first_differing_pass(runner, case, build, dispatch) or (None, None)
        return replace(found, pass_name=pass_name, diff=diff)
    early = replace(case, command=case.command.setting(_UNTIL_CONFIGURED))
    choosing = (name for name in passes_run(runner, early) if name.endswith("lowering-strategy"))
    return replace(found, pass_name=next(choosing, None), diff=_diff(theirs, ours))


def _configured(runner: Runner, case: ToolCase, dispatch: str) -> list[str]:
    """The lines of the dispatch's function, once its lowering strategy is chosen."""
    flags = (_UNTIL_CONFIGURED, "--mlir-print-local-scope", *runner.quiet(case.command))
    function = rf"(?ms)^( *)func\.func @{re.escape(number_of(dispatch))}[_(].*?^\1}}\n"
    with process.scratch() as folder:
        failure = runner.compile(case.program, case.command.setting(*flags), folder).failure
        found = None if failure else re.search(function, (folder / MODULE).read_text("latin-1"))
    return textwrap.dedent(found[0]).splitlines(keepends=True) if found else []


def _diff(theirs: list[str], ours: list[str]) -> str:
    lines = difflib.unified_diff(theirs, ours, "the reference", "this build", n=1)
    return "".join(islice(lines, _LONGEST_DIFF))


def _dispatch_with(runner: Runner, case: ToolCase, op: ModelOp) -> str | None:
    """The first dispatch that was made of the op, by the locations in it."""
    place = re.fullmatch(r"(.*):(\d+)", op.name)
    at = Location(place[1], int(place[2])) if place else Location(op.name)
    return next(iter(dispatches_at(runner, case, [at] if op.name else [])), None)


def _first_wrong(runner: Runner, case: ToolCase, call: Call, build: Build) -> str | None:
    """The first dispatch whose outputs are not the reference's, though its inputs are."""
    other, command = compiler_of(build, runner)
    with process.scratch() as ours, process.scratch() as theirs:
        seen = _trace(runner, case, case.command, call, ours)
        right = _trace(other, case, command, on_build(call, build), theirs)
        for own, expected in zip(seen, right, strict=False):
            # Builds that cut the program up differently cannot be compared from there on.
            if own.executable != expected.executable:
                return None
            if _differ(own.outputs, expected.outputs, runner.tolerance):
                return None if _differ(own.inputs, expected.inputs, runner.tolerance) else own.name
    return None


def _first_differing_pass(
    runner: Runner, case: ToolCase, build: Build, dispatch: str
) -> tuple[str, str] | None:
    """The first pass after which the dispatch's IR is not that of the other build, and the diff."""
    other, command = compiler_of(build, runner)
    theirs = dict(_stages(other, case.program, command, dispatch))
    previous = None
    for stage, lines in _stages(runner, case.program, case.command, dispatch):
        # A pass that only one build has is held against what came before it.
        if (right := theirs.get(stage, previous)) is not None and right != lines:
            return stage[0], _diff(right, lines)
        previous = lines
    return None


def _trace(
    runner: Runner, case: ToolCase, command: Command, call: Call, folder: Path
) -> Iterator[Traced]:
    command = command.setting(TRACE_DISPATCHES)
    if runner.compile(case.program, command, folder).failure:
        return
    module = Compiled(runner, case.program, command, folder, runner.outline(case))
    module.run(replace(for_the_runtime(call), expect=None), stderr=(log := folder / "trace"))
    inputs: list[str] = []
    with suppress(FileNotFoundError), log.open(encoding="latin-1") as lines:
        for header in filter(None, map(_HEADER.match, lines)):
            tensors = list(iter(lambda: next(lines, "").strip(), ""))
            if header[3] == "inputs":
                inputs = tensors
            else:
                yield Traced(header[1], header[2] or header[1], inputs, tensors)


def _differ(ours: list[str], theirs: list[str], tolerance: Tolerance) -> bool:
    with suppress(TriageError):  # Such as a type that we do not read.
        if ours != theirs:
            actual = [array for text in ours for array in values.parse(text)]
            return bool(difference(comparisons(actual, values.arrays_of(theirs), tolerance)))
    return False


def _stages(
    runner: Runner, program: Path, command: Command, dispatch: str
) -> Iterator[tuple[tuple[str, int], list[str]]]:
    """The dispatch's function after each pass, by the pass and how often it has come before."""
    number = re.escape(number_of(dispatch))
    start = re.compile(rf'\s*"\w+\.func"\(.*sym_name = "{number}[_"]')
    counts, printing = Counter[str](), command.setting("--mlir-print-ir-after-all")
    with process.scratch() as folder, closing(dumps_of(runner, program, printing, folder)) as dumps:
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


_DUMP_BENCHMARKS = "--iree-hal-dump-executable-benchmarks-to"
_MOST = 5


def with_costs(found: Blame, runner: Runner, case: ToolCase, failure: Failure | None) -> Blame:
    """`found` with the costs, if they are what is asked about. A slow compile runs to its end."""
    is_asked = is_at_a_limit(failure) if failure else isinstance(runner, TimingRunner)
    if not is_asked:
        return found
    if failure and failure.stage is Stage.RUN:
        costs = _of_running(runner, case) if is_slow(failure) else ()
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
                module = Compiled(runner, path, command, folder, None)
                rounds = (benchmarked(module, Call()).values() for _ in range(ROUNDS))
                if least := min((max(each) for each in rounds if each), default=None):
                    times[number_of(name)] = least
    return times
