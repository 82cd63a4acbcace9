"""What a report tells of the release that it was filed against."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class VersionClues:
    """What a report tells of the release that it was filed against."""

    versions: tuple[str, ...] = ()
    """Pip versions and rc strings: `3.9.0`, `20240410.859`, `3.11.0rc20260316`."""
    commits: tuple[str, ...] = ()
    """Whole or abbreviated."""
    written: date | None = None

    @property
    def is_known(self) -> bool:
        return bool(self.versions or self.commits or self.written)
