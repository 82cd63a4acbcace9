"""Cleans up after its parent, even one that was killed with SIGKILL.

Run as `python janitor.py SCRATCH`. The parent writes `+GROUP` and `-GROUP` lines as process
groups start and end. The end of that input means the parent is gone.
"""

import contextlib
import os
import shutil
import signal
import sys
import time
from collections.abc import Iterator
from pathlib import Path


def main(scratch: str) -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    groups.update(_groups_using(scratch))
    for group in groups:
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    if groups:
        time.sleep(0.2)  # A dying tool may still be writing.
    shutil.rmtree(scratch, ignore_errors=True)


def _groups_using(scratch: str) -> Iterator[int]:
    """Where there is a /proc: those that left their group, or began as the parent was killed."""
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if os.fsencode(f"TMPDIR={scratch}/") in environment.read_bytes():
                yield os.getpgid(int(environment.parent.name))


if __name__ == "__main__":
    main(sys.argv[1])
