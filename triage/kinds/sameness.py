"""Whether two failures are the same bug."""

from dataclasses import dataclass

from triage.failure.model import Failure, Stage
from triage.kinds.interface import Level
from triage.kinds.table import kind_of, signature_of


def same_bug(known: Failure, seen: Failure | None, level: Level = Level.LOOSE) -> bool:
    """The one answer to that question. A claim with neither message nor stack matches by kind."""
    if seen is None or known.kind != seen.kind:
        return False
    # What a script raises may have come from any step, and a linker does not say who started it.
    is_open = known.stage is Stage.SCRIPT or kind_of(known).is_in_linking
    is_any_stage = level is Level.LOOSE and is_open
    return (is_any_stage or known.stage is seen.stage) and kind_of(known).same(known, seen, level)


@dataclass(frozen=True)
class Sought:
    """The failure that reruns and candidates must show, as far as it has proved stable."""

    failure: Failure
    level: Level = Level.EXACT

    def matches(self, seen: Failure | None) -> bool:
        return same_bug(self.failure, seen, self.level)

    def shared_with(self, rerun: Failure | None) -> "Sought | None":
        """What a second run of the same input has in common with it, if that is enough."""
        if self.matches(rerun):
            return self
        stable = rerun and kind_of(self.failure).stable_part(self.failure, rerun)
        return (
            narrowed
            if stable and (narrowed := Sought(stable, Level.NEARBY)).matches(rerun)
            else None
        )

    def __str__(self) -> str:
        return f"{signature_of(self.failure)} ({self.level.name.lower()})"
