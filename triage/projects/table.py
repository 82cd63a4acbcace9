"""The projects. The first that owns a tool or a package has it."""

from collections.abc import Iterable

from triage.core.case import Command
from triage.projects.interface import Project, Runtime
from triage.projects.iree.project import Iree
from triage.projects.mlir import Mlir
from triage.projects.releases import Downloads
from triage.projects.toolchain import Toolchain, tool_at
from triage.projects.tvm import Tvm
from triage.system.errors import TriageError

IREE = Iree()
DEFAULT: Project = IREE
"""The project of a case that names no other."""
PROJECTS: list[Project] = [Tvm(), IREE, Mlir()]


def is_compiler(tool: str) -> bool:
    """Whether the tool reads IR, and so can be the command of a case."""
    return any(project.owns(tool) for project in PROJECTS)


def project_of(tool: str) -> Project:
    return next((project for project in PROJECTS if project.owns(tool_at(tool))), IREE)


def makes_module(command: Command) -> bool:
    """Whether the command's output can be run."""
    return project_of(command.tool).makes_module(command)


def takes_a_target(command: Command) -> bool:
    """Whether the tool is its project's compiler, as opposed to one that runs chosen passes."""
    return command.tool == project_of(command.tool).compiler


def runtime_of(tool: str) -> Runtime:
    """The runtime of the tool's project, for a case that has a call."""
    if runtime := project_of(tool).runtime:
        return runtime
    raise TriageError(f"{tool} makes no module that can be run.", "Leave the run step out.")


def project_importing(modules: Iterable[str]) -> Project:
    """The project of a script that imports these top-level modules."""
    imported = set(modules)
    return next((project for project in PROJECTS if imported & project.packages.keys()), IREE)


def toolchain_for(tool_as_typed: str, chosen: str | None, downloads: Downloads) -> Toolchain:
    """The toolchain that `--toolchain` has `chosen`, else the one at hand."""
    project = project_of(tool_as_typed)
    if chosen:
        return project.resolve(chosen, tool_at(tool_as_typed), downloads)
    return project.at_hand(tool_as_typed)
