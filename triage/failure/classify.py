"""Tells from a finished process whether it failed, and how."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from triage.failure import signals
from triage.failure.formats import excerpt
from triage.failure.formats.crash import with_frames
from triage.failure.logs import read_failures
from triage.failure.model import Cause, Failure, Kind, Stage
from triage.failure.symbols import name_frames
from triage.process import Finished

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
    return next(iter(shown or read_failures(finished.stdout)), None) or _unexplained(
        finished, stage
    )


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
