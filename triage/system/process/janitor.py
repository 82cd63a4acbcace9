"""Cleans up after its parent, even one that was killed with SIGKILL.

Run as `python janitor.py SCRATCH`. The parent writes a JSON list on a line as each thing begins
and ends: `["+", GROUP]` for a process group, `["+", FOLDER]` for staged files, and `"-"` in place
of `"+"` at the end. `["keep", ""]` spares the scratch folder. The end of that input means that the
parent is gone.
"""

import contextlib
import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path


def main(scratch: str) -> None:
    begun: set[int | str] = set()
    is_kept = False
    for verb, thing in map(json.loads, sys.stdin):
        is_kept |= verb == "keep"
        (begun.add if verb == "+" else begun.discard)(thing)
    for folder in (each for each in begun if isinstance(each, str)):
        with contextlib.suppress(OSError):
            move_up(Path(folder))
    groups = {each for each in begun if isinstance(each, int)}.union(_groups_using(scratch))
    groups.discard(1)  # Killing that group would kill every process.
    for group in groups if hasattr(os, "killpg") else ():  # A job object ends with its owner.
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    if groups:
        time.sleep(0.2)  # A dying tool may still be writing.
    if not is_kept:
        shutil.rmtree(scratch, ignore_errors=True)


def move_up(staged: Path) -> None:
    """Moves each file below `staged` to the same place below its parent.

    Files in subfolders go first, and the rest in the order of their names. So a case's inputs and
    its `case.toml` are in place before its program is.
    """
    files = (path.relative_to(staged) for path in staged.rglob("*") if not path.is_dir())
    for name in sorted(files, key=lambda name: (len(name.parts) == 1, name)):
        (staged.parent / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).replace(staged.parent / name)
    shutil.rmtree(staged, ignore_errors=True)


def _groups_using(scratch: str) -> Iterator[int]:
    """Where there is a /proc: those that left their group, or began as the parent was killed."""
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if os.fsencode(f"TMPDIR={scratch}/") in environment.read_bytes():
                yield os.getpgid(int(environment.parent.name))


if __name__ == "__main__":
    main(sys.argv[1])
