"""The same command on another release or build."""

import os
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from reducers.mlir.ir import Module
from triage.core.case import Build, ToolCase
from triage.execution.references.flags import building
from triage.execution.references.interface import Evaluate, ReferenceKind
from triage.execution.runner import Runner
from triage.projects.iree import find, releases


def _choose(text: str, case: ToolCase) -> Build | None:
    if not releases.parse_version(text) and not os.path.isdir(text):  # noqa: PTH112 (long names)
        return None
    return Build(case.command, case.call.flags if case.call else (), text)


def _evaluating(
    runner: Runner, program: Path, outline: Module | None, build: Build
) -> AbstractContextManager[Evaluate]:
    toolchain = find.resolve(build.toolchain or "", runner.downloads)
    return building(replace(runner, toolchain=toolchain), program, outline, build)


OTHER_RELEASE = ReferenceKind("release", "a release such as 3.9.0", _choose, _evaluating)
