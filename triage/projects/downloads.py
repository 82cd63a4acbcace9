"""What the user allows us to download, and from where."""

from dataclasses import dataclass

from triage.system.progress import Progress, silent


@dataclass(frozen=True)
class Downloads:
    """`find_links` are pages or folders with more wheels. Folders are used even `offline`."""

    offline: bool = False
    find_links: tuple[str, ...] = ()
    progress: Progress = silent
    deadline: float | None = None


DEFAULT_DOWNLOADS = Downloads()
