"""Another build of the program: for another target, on another release, or with other flags."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from reducers.mlir.ir import Module
from triage.core.case import Build, Command, ToolCase, flag_name
from triage.execution.references.interface import Evaluate, ReferenceKind
from triage.execution.runner import Runner
from triage.execution.runtime.compiled import compiling
from triage.projects.arguments import parse_flags
from triage.projects.iree import find, releases
from triage.projects.iree.calls import is_run_flag, on_build
from triage.projects.iree.devices import is_gpu
from triage.projects.iree.targets import TARGETS, find_target, target_of
from triage.projects.iree.tools import COMPILER, INPUT_TYPE, RUNTIME
from triage.projects.iree.translate import translate


def compiler_of(build: Build, runner: Runner) -> tuple[Runner, Command]:
    """The runner with the build's toolchain, and the build's command in that toolchain's flags."""
    if build.toolchain:
        runner = replace(runner, toolchain=find.resolve(build.toolchain, runner.downloads))
    return runner, translate(build.compile, runner.toolchain)[0]


@contextmanager
def building(
    runner: Runner, program: Path, outline: Module | None, build: Build
) -> Iterator[Evaluate]:
    """Evaluates calls on a module that is compiled as `build` says."""
    runner, command = compiler_of(build, runner)
    with compiling(runner, program, command, outline) as results:
        yield lambda call: results(on_build(call, build))


def other_cpu_targets(command: Command) -> list[Build]:
    """The references for a case that names none: llvm-cpu and vmvx, but not its own target."""
    targets = (target for target in TARGETS if not is_gpu(target.driver))
    return [Build(each.applied_to(command)) for each in targets if each is not target_of(command)]


def _by_target(text: str, case: ToolCase) -> Build | None:
    return Build(target.applied_to(case.command)) if (target := find_target(text)) else None


def _by_release(text: str, case: ToolCase) -> Build | None:
    if not releases.parse_version(text) and not os.path.isdir(text):  # noqa: PTH112 (long names)
        return None
    return Build(case.command, case.call.flags if case.call else (), text)


def _by_flags(text: str, case: ToolCase) -> Build | None:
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


_NAMES = ", ".join(target.name for target in TARGETS)
OTHER_TARGET = ReferenceKind("target", f"a target ({_NAMES})", _by_target, building)
OTHER_RELEASE = ReferenceKind("release", "a release such as 3.9.0", _by_release, building)
OTHER_FLAGS = ReferenceKind("flags", "quoted compiler or run flags", _by_flags, building)
