"""A case for another target, architecture or optimization level."""

from dataclasses import dataclass, replace

from triage.core.case import ToolCase
from triage.projects.interface import Target
from triage.projects.table import DEFAULT, project_of, runtime_of


@dataclass(frozen=True)
class Variant:
    """A way to compile a case: a target, and perhaps an architecture and an optimization level."""

    target: Target
    architecture: str | None = None
    level: str | None = None

    def of(self, case: ToolCase) -> ToolCase:
        """The case, compiled this way and run on this target's own device."""
        project = project_of(tool := case.command.tool)
        command = self.target.applied_to(case.command, self.architecture)
        command = command.setting(f"{project.level_flag}={self.level}") if self.level else command
        is_moved = project.target_of(case.command) is not self.target
        call = runtime_of(tool).without_device(case.call) if case.call and is_moved else case.call
        return replace(case, command=command, call=call)


DEFAULT_VARIANTS = tuple(map(Variant, DEFAULT.targets))
