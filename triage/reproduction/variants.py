"""A case for another target, architecture or optimization level."""

from dataclasses import dataclass, replace

from triage.core.case import ToolCase
from triage.projects.iree.calls import without_device
from triage.projects.iree.targets import TARGETS, Target, target_of
from triage.projects.iree.tools import OPT_LEVEL


@dataclass(frozen=True)
class Variant:
    """A way to compile a case: a target, and perhaps an architecture and an optimization level."""

    target: Target
    architecture: str | None = None
    level: str | None = None

    def of(self, case: ToolCase) -> ToolCase:
        """The case, compiled this way and run on this target's own device."""
        command = self.target.applied_to(case.command, self.architecture)
        command = command.setting(f"{OPT_LEVEL}={self.level}") if self.level else command
        is_moved = target_of(case.command) is not self.target
        call = without_device(case.call) if case.call and is_moved else case.call
        return replace(case, command=command, call=call)


DEFAULT_VARIANTS = tuple(map(Variant, TARGETS))
