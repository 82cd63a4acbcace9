"""Finds the failures in a log or in a whole pasted thread."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace

from triage.failure.formats import (
    Reader,
    build,
    crash,
    diagnostic,
    fault_handler,
    linker,
    loader,
    python,
    refusal,
    sanitizer,
    status,
    tvm,
)
from triage.failure.frames import LONGEST_LINE
from triage.failure.model import Cause, Failure, Kind, Stage

# The first that accepts a line wins, so the more particular come first.
READERS: tuple[Reader, ...] = (
    python.read,
    fault_handler.read,
    tvm.read,
    sanitizer.read,
    loader.read,
    linker.read,
    build.read,
    refusal.read,
    diagnostic.read,
    crash.read,
    status.read,
)

# Most lines of a long log are IR, and none of those starts a failure.
_IR = re.compile(r"\s*+(?:$|%|[}^]|//|\"\w+\.[\w.]+\"\()")
_WRAPPER = re.compile(
    r"(?:CompilerTool|MLIR|TorchMlirCompiler|CalledProcess|Diagnostic)Error\b"
    r"|RuntimeError: (?:Compilation failed|Error parsing|Failure while executing pass)"
)
_FOLLOW_ON = re.compile(
    r"failed to (?:run (?:translation|configuration) of source executable|serialize executable"
    r"|translate executables|link executable|configure executables)|conversion to .{0,60} failed$"
    r"|device alias \S+ does not provide|Failures have been detected while processing"
    r"|Pipeline failed while executing"
)


def is_follow_on(failure: Failure) -> bool:
    """Whether the message only says that a step failed, as it does after the step's own error."""
    return bool(_FOLLOW_ON.match(failure.message))


def read_failures(text: str, *, with_follow_ons: bool = False) -> list[Failure]:
    """Every failure that `text` shows, in order: one per event, and none twice."""
    failures: dict[Hashable, Failure] = {}
    compiler_failed = False
    for failure in _unwrapped(list(_scan(text))):
        if with_follow_ons or not (compiler_failed and is_follow_on(failure)):
            first = failures.setdefault(_identity(failure), failure)
            if failure.frames and not first.frames:  # A title, and then the whole log.
                failures[_identity(failure)] = failure
        compiler_failed |= failure.stage is Stage.COMPILE
    return list(failures.values())


def _scan(text: str) -> Iterator[Failure]:
    lines = [line[:LONGEST_LINE].rstrip() for line in text.split("\n")]
    at = 0
    while at < len(lines):
        readers = () if _IR.match(lines[at]) else READERS
        if reading := next((found for read in readers if (found := read(lines, at))), None):
            yield reading.failure
        at = reading.end if reading else at + 1


def _unwrapped(failures: list[Failure]) -> Iterator[Failure]:
    """Leaves out the exceptions that only say that the failure beside them happened."""
    signal = None
    for at, failure in enumerate(failures):
        if not _WRAPPER.match(failure.message):
            is_crash = failure.kind is Kind.CRASH
            yield replace(failure, signal=signal) if signal and is_crash else failure
            signal = None if is_crash or failure.stage is not Stage.COMPILE else signal
        elif any(other.kind is not Kind.EXCEPTION for other in failures[max(at - 1, 0) : at + 2]):
            signal = failure.signal
        elif failure.signal:  # The compiler died without a word.
            yield Failure(Stage.COMPILE, Kind.CRASH, "", Cause.SIGNAL, failure.signal)
        else:
            yield failure


def _identity(failure: Failure) -> Hashable:
    """What stays the same when a failure is quoted or happens again."""
    frames = () if failure.message else failure.frames
    # Only the place within a page survives address randomization.
    stack = tuple(frame.function or (frame.address or 0) % 4096 for frame in frames)
    return failure.stage, failure.kind, failure.message, failure.symbols, stack
