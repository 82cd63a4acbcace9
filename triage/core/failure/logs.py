"""Finds the failures in a log, in a pasted thread, or in the output of a finished process."""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from triage.core.failure import signals
from triage.core.failure.formats import (
    Reader,
    build,
    crash,
    diagnostic,
    excerpt,
    fault_handler,
    linker,
    loader,
    python,
    refusal,
    sanitizer,
    status,
    tvm,
)
from triage.core.failure.formats.crash import with_frames
from triage.core.failure.frames import LONGEST_LINE
from triage.core.failure.symbols import name_frames
from triage.core.outcome import Cause, Failure, Kind, Stage
from triage.system.process import Finished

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


def is_wrapper(failure: Failure) -> bool:
    """Whether it is an exception that says no more than that a tool has failed."""
    return failure.message.startswith(("CompilerToolError", "CalledProcessError"))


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


_DEATHS = (Kind.CRASH, Kind.OUT_OF_MEMORY, Kind.ODR)
_UNEXPLAINED = {Stage.RUN: Kind.STATUS, Stage.SCRIPT: Kind.EXCEPTION, Stage.BUILD: Kind.BUILD}
_NOT_THE_ERROR = re.compile(r"(?:^|: )(?:warning|note|remark): |^EXEC @")
# Windows' loader says nothing but its status.
_NOT_LOADED = {
    0xC000007B: "the tool or one of its DLLs is not for this machine",
    0xC0000135: "a DLL that the tool needs was not found",
    0xC0000139: "a DLL lacks a function that the tool needs",
}


def classify(finished: Finished, stage: Stage, binaries: Sequence[Path] = ()) -> Failure | None:
    """The failure that a run's log and status show, with frames named from `binaries`."""
    if finished.succeeded:
        return None
    failure = _choose(finished, stage, read_failures(finished.stderr))
    # A script's failure says for itself whether it came from the compiler or the runtime.
    if stage is not Stage.SCRIPT or finished.status < 0:
        failure = replace(failure, stage=stage)
    return with_frames(failure, name_frames(failure.frames, binaries))


def _choose(finished: Finished, stage: Stage, shown: list[Failure]) -> Failure:
    deaths = [failure for failure in shown if failure.kind in _DEATHS]
    signal = signals.from_status(finished.status)
    if finished.stopped:
        # The stack that our own SIGABRT asked for.
        return deaths[-1] if deaths else Failure(stage, Kind.CRASH)
    # Some releases reject a misspelt target and then crash for want of one.
    if shown and shown[0].cause is Cause.BAD_FLAG:
        return shown[0]
    if deaths:
        return replace(deaths[0], signal=signal or deaths[0].signal)
    if signal:
        return Failure(stage, Kind.CRASH, cause=Cause.SIGNAL, signal=signal)
    if words := _NOT_LOADED.get(finished.status):
        return Failure(stage, Kind.NOT_STARTED, words, Cause.NO_TOOL)
    if shown and stage is Stage.SCRIPT:
        return _ending_of_script(shown)
    if shown and "error while loading shared libraries" in shown[0].message:
        return replace(shown[0], kind=Kind.NOT_STARTED, cause=Cause.NO_TOOL)
    shown = shown or read_failures(finished.stdout)
    return shown[0] if shown else _unexplained(finished, stage)


def _ending_of_script(shown: list[Failure]) -> Failure:
    """A script may print errors and go on, so the last counts; of a compiler's, the first."""
    from_compiler = list(takewhile(lambda failure: failure.stage is Stage.COMPILE, shown[::-1]))
    return from_compiler[-1] if from_compiler else shown[-1]


def _unexplained(finished: Finished, stage: Stage) -> Failure:
    """An exit status with no words that a reader knows."""
    lines = finished.stderr.strip().splitlines()
    said = (line for line in lines if line[:1].isalpha() and not _NOT_THE_ERROR.search(line))
    message = next(said, f"exit status {finished.status} with no error message")
    return Failure(stage, _UNEXPLAINED.get(stage, Kind.DIAGNOSTIC), message, excerpt=excerpt(lines))
