"""Runs a script that a reduction has made, and that nobody has read."""

import sys

from . import guard, launch


def main(since: str, *argv: str) -> None:
    """Runs the script in `argv`, and keeps it off files older than the time `since`."""
    guard.protect_linked_files()
    guard.protect_older_files(float(since))
    sys.exit(1 if launch.run(list(argv)) else 0)
