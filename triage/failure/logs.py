"""Finds the failures in a log or in a whole pasted thread."""

import re
from collections.abc import Iterator
from dataclasses import replace

from triage.failure.formats import Reader, crash, diagnostic, linker, refusal, sanitizer, status
from triage.failure.frames import LONGEST_LINE
from triage.failure.model import Failure, Kind, Stage

# The first that accepts a line wins, so the more particular come first.
READERS: tuple[Reader, ...] = (
    sanitizer.read,
    linker.read,
    refusal.read,
    diagnostic.read,
    crash.read,
    status.read,
)

_FOLLOW_ON = re.compile(
    r"failed to (?:run (?:translation|configuration) of source executable|serialize executable"
    r"|translate executables|link executable|configure executables)|conversion to .{0,60} failed$"
    r"|device alias \S+ does not provide|Failures have been detected while processing"
    r"|Pipeline failed while executing"
)


def read_failures(text: str) -> list[Failure]:
    """Every failure that `text` shows, in order: one per event, and none twice."""
    failures: dict[Failure, Failure] = {}
    compiler_failed = False
    for failure in scan(text):
        if not (compiler_failed and _FOLLOW_ON.match(failure.message)):
            failures.setdefault(_identity(failure), failure)
        compiler_failed |= failure.stage is Stage.COMPILE
    return list(failures.values())


def scan(text: str) -> Iterator[Failure]:
    """What each reader finds, with repeats and consequences still in."""
    lines = [line[:LONGEST_LINE] for line in text.split("\n")]
    at = 0
    while at < len(lines):
        reading = next((found for read in READERS if (found := read(lines, at))), None)
        if reading:
            yield reading.failure
        at = reading.end if reading else at + 1


def _identity(failure: Failure) -> Failure:
    """What stays the same when a failure is quoted or happens again."""
    frames = failure.frames if failure.kind is Kind.CRASH and not failure.message else ()
    # Only the place within a page survives address randomization.
    stack = tuple(frame.function or f"{(frame.address or 0) % 4096}" for frame in frames)
    bare = Failure(failure.stage, failure.kind, failure.message)
    return replace(bare, symbols=failure.symbols + stack)
