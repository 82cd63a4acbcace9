"""The phase, pass and dispatch of a failure, and MLIR's reproducer for that pass.

MLIR's local reproducer names the pass too, but on some releases it crashes by itself.
"""

import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from reducers.mlir import types
from reducers.mlir.ir import Module, op_name
from reducers.mlir.weights import read_without_weights
from triage.core.blame import Blame
from triage.core.case import Command, ToolCase
from triage.core.kinds.table import is_at_a_limit, is_crash, is_pass_error
from triage.core.outcome import Failure
from triage.execution.pinpoint import lines
from triage.execution.pinpoint.cause import root_cause
from triage.execution.pinpoint.dumps import BEFORE_ALL, WITHOUT_REGIONS, Compilation, Dump
from triage.execution.runner import Runner
from triage.projects import mlir_driver
from triage.projects.iree import tools
from triage.projects.iree.tools import COMPILE_TO, COMPILER, DUMP_PHASES
from triage.projects.toolchain import Toolchain
from triage.system import process

_PIPELINE = re.compile(rf'mlir_reproducer: \{{\s+pipeline: "({types.CONTENT})"')
_UNSET = re.compile(r"(?: +|(?<=\{))[\w-]+=(?:unknown)?(?=[ }])")
_DUMP_FOLDER = "phases"
_CODE_GENERATION = (*lines.PHASES_OF_ONE_DISPATCH, "hal", None)


def local_reproducer(runner: Runner, case: ToolCase) -> Path | None:
    """Has the tool write a reproducer. That can go wrong by itself, so replay it before use."""
    path = process.lasting_scratch() / "reproducer.mlir"
    writing = f"--mlir-pass-pipeline-crash-reproducer={path.name}"
    flags = (writing, "--mlir-pass-pipeline-local-reproducer", mlir_driver.SINGLE_THREADED)
    runner.compile(case.program, case.command.setting(*flags), path.parent)
    return path if path.exists() else None


def input_of(step: Compilation, pass_name: str, op: str) -> tuple[Module, str] | None:
    """The whole IR before a pass last meets `op`, and a pipeline that runs that pass on it."""
    with step.dumps(f"--mlir-print-ir-before={pass_name}", "--mlir-print-ir-module-scope") as dumps:
        last = deque((each for each in dumps if f'"{op}"' in "".join(each.lines)), maxlen=1)
    dump = last[0] if last else None
    if not dump or not dump.module:
        return None
    names, level = [], [dump.module.root]
    while holder := next((each for each in level if op in map(op_name, each.walk())), None):
        names.append(holder.name)
        level = list(holder.children())
    while names and names[-1] != dump.anchor:
        names.pop()
    return (dump.module, "(".join([*names, pass_name]) + ")" * len(names)) if names else None


def stored_pipeline(reproducer: Path) -> str | None:
    found = _PIPELINE.search(read_without_weights(reproducer))
    return without_unset_options(types.unescaped(found[1])) if found else None


def without_unset_options(pipeline: str) -> str:
    """A printed pipeline without the options that are empty or that the tool could not print."""
    return re.sub(r"(?<!=)\{ *\}", "", _UNSET.sub("", pipeline))


def with_pipeline(text: str, pipeline: str) -> str:
    """`text` as a file that `iree-opt --run-reproducer` runs `pipeline` on."""
    escaped = types.escaped(pipeline)
    settings = f'pipeline: "{escaped}",\n      disable_threading: true,\n      verify_each: true'
    entry = f"  external_resources: {{\n    mlir_reproducer: {{\n      {settings}\n    }}\n  }}"
    body, has_resources, _ = text.rpartition("\n#-}")
    return f"{body},\n{entry}\n#-}}\n" if has_resources else f"{text}\n{{-#\n{entry}\n#-}}\n"


def without_pipeline(text: str) -> str:
    """The IR of a reproducer, with what else its trailer holds."""
    rest = re.sub(r"(?s),?\n  external_resources: \{\n    mlir_reproducer: .*?\n  \}", "", text)
    return re.sub(r"\{-#\s*#-\}\s*", "", rest).rstrip() + "\n"


def dumping_phases(toolchain: Toolchain, command: Command) -> Command:
    """`command` leaving a file for each phase that it completes, if this release can."""
    if not phases_of(toolchain, command) or not toolchain.known(COMPILER, DUMP_PHASES):
        return command
    quiet = toolchain.known(COMPILER, *mlir_driver.WITHOUT_WEIGHTS)
    return command.setting(f"{DUMP_PHASES}={_DUMP_FOLDER}", *quiet)


def first_undumped_phase(toolchain: Toolchain, command: Command, folder: Path) -> str | None:
    """The phase that failed, after a `dumping_phases` command has failed in `folder`."""
    if command.value(DUMP_PHASES) != _DUMP_FOLDER:
        return None
    phases = phases_of(toolchain, command)
    done = {path.suffixes[-2][1:] for path in (folder / _DUMP_FOLDER).glob("*.*.mlir")}
    completed = max((index + 1 for index, phase in enumerate(phases) if phase in done), default=0)
    return phases[min(completed, len(phases) - 1)]


def _first_phase_to_fail(runner: Runner, case: ToolCase) -> str | None:
    """For releases that cannot dump their phases: stops after each in turn."""
    with process.scratch() as folder:
        for phase in phases_of(runner.toolchain, case.command):
            stopping = case.command.setting(f"{COMPILE_TO}={phase}")
            if runner.compile(case.program, stopping, folder).failure:
                return phase
    return None


def phases_of(toolchain: Toolchain, command: Command) -> list[str]:
    """Those that `command` goes through, as the compiler's own help lists them."""
    if command.tool != COMPILER or command.value(tools.COMPILE_MODE) not in (None, "std"):
        return []
    help_text = toolchain.help_text(COMPILER)
    listing = re.search(rf"{COMPILE_TO}=<value>.*\n((?: +=.*\n)+)", help_text)
    phases = re.findall(r"^ +=([\w-]+)", listing[1], re.MULTILINE) if listing else []
    start = command.value(tools.COMPILE_FROM) or "start"
    return phases[phases.index(start) + 1 :] if start in phases else phases


def trace(runner: Runner, case: ToolCase, failure: Failure) -> Blame:
    """Finds where the failure is. `lines` are those that went into the dispatch, if it has one."""
    step = Compilation(runner, ToolCase(case.program, case.command))
    is_reported = is_pass_error(failure)
    brief = () if is_reported else step.known(WITHOUT_REGIONS)
    when = "--mlir-print-ir-after-failure" if is_reported else BEFORE_ALL
    dumping = dumping_phases(runner.toolchain, case.command)
    printing = step.setting(*dumping.flags, when, *(brief or [mlir_driver.LOCATIONS]))
    with process.scratch() as folder, printing.dumps(folder=folder) as dumps:
        # The passes around a failed one are reported as failed after it.
        dump, within = (next(dumps, None), None) if is_reported else _last_begun(dumps, failure)
        phase = first_undumped_phase(runner.toolchain, dumping, folder)
    phase = phase or _first_phase_to_fail(runner, case)
    if dump is None:
        return Blame(phase, pass_name=failure.pass_name)
    only = _only_dispatch(dump) if phase in _CODE_GENERATION else None
    only = within if brief and phase in lines.PHASES_OF_ONE_DISPATCH else only
    # After linking, only LLVM's own message tells the dispatches apart.
    dispatch = only or (tools.dispatch_in(failure.excerpt) if is_crash(failure) else None)
    source = _source_of(step, only) if only and brief else dump
    if source and brief and only:
        dispatch = max(lines.names_in(source), key=len)
    found = lines.lines_in(source, case.program) if source and only else ()
    return Blame(phase, dispatch, dump.pass_name, root_cause(step, failure, dump), lines=found)


def _last_begun(dumps: Iterator[Dump], failure: Failure) -> tuple[Dump | None, str | None]:
    """The pass, and the last dispatch that was named by then.

    A pass can die after running others, so the one that the stack names comes first.
    """
    on_the_stack = (failure.pass_name or "").removesuffix("Pass")
    last: tuple[Dump | None, str | None] = (None, None)
    named = last
    for dump in dumps:
        last = dump, _only_dispatch(dump) or last[1]
        if dump.pass_class.removesuffix("Pass") == on_the_stack:
            named = last
    # Printing takes time, so a limit may have come before the place where it is stuck.
    return named if named[0] or (is_at_a_limit(failure) and on_the_stack) else last


def _only_dispatch(dump: Dump) -> str | None:
    if any('"util.func"' in line for line in dump.lines):  # The host's code: the whole program.
        return None
    names = lines.names_in(dump)
    return max(names, key=len) if len(set(map(lines.number_of, names))) == 1 else None


def _source_of(step: Compilation, dispatch: str) -> Dump | None:
    """The dispatch with its locations, from a run that ends before any code is generated."""
    printing = lines.printing_each_dispatch(step.runner.toolchain, step.case.command)
    with step.setting(*printing.flags).dumps(lines.UNTIL_CONFIGURED) as dumps:
        return lines.dump_for(dumps, dispatch)
