"""The same compiler for another target."""

from triage.core.case import Build, Command, ToolCase
from triage.execution.references.flags import building
from triage.execution.references.interface import ReferenceKind
from triage.projects.iree.devices import is_gpu
from triage.projects.iree.targets import TARGETS, find_target, target_of


def _choose(text: str, case: ToolCase) -> Build | None:
    return Build(target.applied_to(case.command)) if (target := find_target(text)) else None


def other_cpu_targets(command: Command) -> list[Build]:
    """The references for a case that names none: llvm-cpu and vmvx, but not its own target."""
    targets = (target for target in TARGETS if not is_gpu(target.driver))
    return [Build(each.applied_to(command)) for each in targets if each is not target_of(command)]


_NAMES = ", ".join(target.name for target in TARGETS)
OTHER_TARGET = ReferenceKind("target", f"a target ({_NAMES})", _choose, building)
