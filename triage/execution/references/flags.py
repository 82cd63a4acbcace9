"""The same compiler and runtime with other flags."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reducers.mlir.ir import Module
from triage.core.case import Build, Command, ToolCase, flag_name
from triage.execution.references.interface import Evaluate, ReferenceKind
from triage.execution.runner import Runner
from triage.execution.runtime.compiled import compiling
from triage.projects.arguments import parse_flags
from triage.projects.iree.calls import is_run_flag, on_build
from triage.projects.iree.targets import target_of
from triage.projects.iree.tools import COMPILER, INPUT_TYPE, RUNTIME
from triage.projects.iree.translate import translate


def _choose(text: str, case: ToolCase) -> Build | None:
    """Flags that name a target are a whole command; others are changes to the case's."""
    if not text.lstrip().startswith(("-", COMPILER)):
        return None
    given = parse_flags(text)
    running = tuple(filter(is_run_flag, given))
    flags = tuple(flag for flag in given if flag not in running)
    if not target_of(Command(COMPILER, flags)):
        own = Command(RUNTIME, case.call.flags if case.call else ())
        return Build(case.command.setting(*flags), own.setting(*running).flags)
    input_type = (flag for flag in case.command.flags if flag_name(flag) == INPUT_TYPE)
    return Build(Command(COMPILER, tuple(input_type)).setting(*flags), running)


@contextmanager
def building(
    runner: Runner, program: Path, outline: Module | None, build: Build
) -> Iterator[Evaluate]:
    """Evaluates calls on a module that `runner` compiles as `build` says."""
    command = translate(build.compile, runner.toolchain)[0]
    with compiling(runner, program, command, outline) as results:
        yield lambda call: results(on_build(call, build))


OTHER_FLAGS = ReferenceKind("flags", "quoted compiler or run flags", _choose, building)
