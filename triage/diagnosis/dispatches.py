"""Where a wrong result begins: the first dispatch that differs, and the pass that made it so."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from triage.core.blame import Blame, ModelOp
from triage.core.call import Build, Call, Tolerance
from triage.core.case import ToolCase
from triage.core.command import Command
from triage.core.kinds.table import kind_of
from triage.execution.pinpoint.dumps import dumps_of
from triage.execution.runner import MODULE, Runner
from triage.execution.runtime import values
from triage.execution.runtime.comparison import comparisons, difference
from triage.execution.runtime.compiled import Compiled
from triage.projects import mlir_driver
from triage.projects.iree import find
from triage.projects.iree.calls import for_the_runtime, on_build
from triage.projects.iree.tools import COMPILE_TO, TRACE_DISPATCHES, dispatch_in
from triage.projects.iree.translate import translate
from triage.reproduction.attempts import Occurrence
from triage.system import process
from triage.system.errors import TriageError

_HEADER = re.compile(r"=== (\S*_dispatch_\d+)\S*?(?:::(\S+))? (inputs|outputs) ===")
_LONGEST_DIFF = 80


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
    if not (call and kind_of(seen.failure).is_in_results):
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


def _dispatch_with(runner: Runner, case: ToolCase, op: ModelOp) -> str | None:
    """The first dispatch that was made of the op, by the locations in it."""
    place = re.fullmatch(r"(.*):(\d+)", op.name)
    mention = f'{place[1]}":{place[2]}:' if place else f'"{op.name}"'
    printing = (mlir_driver.LOCATIONS, "--mlir-print-local-scope", *runner.quiet(case.command))
    command, dispatch = case.command.setting(f"{COMPILE_TO}=flow", *printing), None
    with process.scratch() as folder:
        if not op.name or runner.compile(case.program, command, folder).failure:
            return None
        with (folder / MODULE).open(encoding="utf-8", errors="replace") as lines:
            for line in lines:
                if function := re.match(r"\s*(?:func|util)\.func (?:\w+ )?@(\S+?)\(", line):
                    dispatch = dispatch_in(function[1])
                elif dispatch and mention in line and line.lstrip().startswith(("%", "}")):
                    return dispatch
    return None


def _first_wrong(runner: Runner, case: ToolCase, call: Call, build: Build) -> str | None:
    """The first dispatch whose outputs are not the reference's, though its inputs are."""
    other, command = _building(runner, build)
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
    other, command = _building(runner, build)
    theirs = dict(_stages(other, case.program, command, dispatch))
    previous = None
    for stage, lines in _stages(runner, case.program, case.command, dispatch):
        # A pass that only one build has is held against what came before it.
        if (right := theirs.get(stage, previous)) is not None and right != lines:
            names = other.toolchain.version, runner.toolchain.version
            diff = list(difflib.unified_diff(right, lines, *names, n=1))
            return stage[0], "".join(diff[:_LONGEST_DIFF])
        previous = lines
    return None


def _building(runner: Runner, build: Build) -> tuple[Runner, Command]:
    if build.toolchain:
        runner = replace(runner, toolchain=find.resolve(build.toolchain, runner.downloads))
    return runner, translate(build.compile, runner.toolchain)[0]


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
    number = re.escape(re.sub(r"(_dispatch_\d+).*", r"\1", dispatch))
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
