"""Looks around for a library that is not where, or not named as, the loader expects."""

import os
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, Severity

MISPLACED_FILE = Rule(
    "misplaced-file",
    "A file's name or folder is not the one that is asked for.",
    "The build made the library, but not where or as it is loaded. Change the path, or the "
    "target's output name and folder.",
)

_DEPTH = 2
_MOST_ENTRIES = 20_000


def libraries_near(folder: Path) -> list[Path]:
    """The libraries in `folder` and two levels below it, nearest first."""
    entries = islice(_entries(folder), _MOST_ENTRIES)
    return [Path(entry.path) for entry in entries if naming.looks_like_library(entry.name)]


def explain_misplaced_file(path: Path) -> Finding | None:
    """Finds where the build put a library that the user named and that does not exist."""
    if not naming.looks_like_library(path.name):
        return None
    wanted = naming.stem(path.name)
    nearby = libraries_near(path.parent) + libraries_near(path.parent.parent)
    for candidate in sorted(nearby, key=lambda each: each.name != path.name):
        stem = naming.stem(candidate.name)
        if (stem == wanted or stem.endswith(f"_{wanted}")) and candidate.is_file():
            return MISPLACED_FILE.found(
                Severity.ERROR,
                [path, candidate],
                [path.name],
                f"{path} does not exist, but the build made {candidate}.",
                "Load that path, or set the target's OUTPUT_NAME, PREFIX and "
                "LIBRARY_OUTPUT_DIRECTORY (RUNTIME_OUTPUT_DIRECTORY for a DLL).",
            )
    return None


def _entries(top: Path) -> Iterator[os.DirEntry[str]]:
    pending = deque([(str(top), 0)])
    while pending:
        folder, depth = pending.popleft()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield entry
            elif depth < _DEPTH:
                pending.append((entry.path, depth + 1))
