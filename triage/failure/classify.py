"""What happened in a run that we made."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage.failure.formats import excerpt
from triage.failure.formats.crash import signal_of, with_frames
from triage.failure.logs import read_failures
from triage.failure.model import Cause, Failure, Kind, Stage
from triage.failure.symbols import name_frames
from triage.process import Finished, Stop

_STOPS = {
    Stop.TIME: (Kind.HANG, "did not finish within the time limit"),
    Stop.OUTPUT: (Kind.HANG, "kept printing until it reached the output limit"),
    Stop.CANCELLED: (Kind.HANG, "was cancelled before it finished"),
    Stop.MEMORY: (Kind.OUT_OF_MEMORY, "reached the memory limit"),
}
_DEATHS = (Kind.CRASH, Kind.OUT_OF_MEMORY, Kind.ODR)
_UNEXPLAINED = {Stage.RUN: Kind.STATUS, Stage.SCRIPT: Kind.EXCEPTION, Stage.BUILD: Kind.BUILD}
_NOT_THE_ERROR = re.compile(r"(?:^|: )(?:warning|note|remark): |^EXEC @")


def classify(finished: Finished, stage: Stage, binaries: Sequence[Path] = ()) -> Failure | None:
    """The failure of a run, or None if it passed. Its frames are named from `binaries`."""
    if finished.succeeded:
        return None
    failure = _choose(finished, stage, read_failures(finished.stderr))
    # A script's failure says for itself whether it came from the compiler or the runtime.
    if stage is not Stage.SCRIPT or failure.kind in _DEATHS:
        failure = replace(failure, stage=stage)
    return with_frames(failure, name_frames(failure.frames, binaries))


def _choose(finished: Finished, stage: Stage, shown: list[Failure]) -> Failure:
    deaths = [failure for failure in shown if failure.kind in _DEATHS]
    signal = signal_of(finished.status)
    if finished.stopped:
        kind, message = _STOPS[finished.stopped]
        stopped = Failure(stage, kind, message)
        if deaths:  # The stack that our own SIGABRT asked for.
            return replace(stopped, frames=deaths[-1].frames, pass_name=deaths[-1].pass_name)
        return stopped
    if signal == "SIGKILL":
        return Failure(stage, Kind.OUT_OF_MEMORY, "was killed by the system", signal=signal)
    # Some releases reject a misspelt target and then crash for want of one.
    if shown and shown[0].cause is Cause.BAD_FLAG:
        return shown[0]
    if deaths:
        return replace(deaths[0], signal=signal or deaths[0].signal)
    if signal:
        return Failure(stage, Kind.CRASH, cause=Cause.SIGNAL, signal=signal)
    if shown and stage is Stage.SCRIPT:
        return shown[-1]
    return next(iter(shown or read_failures(finished.stdout)), None) or _unexplained(
        finished, stage
    )


def _unexplained(finished: Finished, stage: Stage) -> Failure:
    """An exit status with no words that a reader knows."""
    lines = finished.stderr.strip().splitlines()
    if "error while loading shared libraries" in finished.stderr:
        return Failure(stage, Kind.NOT_STARTED, lines[0], Cause.NO_TOOL, excerpt=excerpt(lines))
    said = (line for line in lines if line[:1].isalpha() and not _NOT_THE_ERROR.search(line))
    message = next(said, f"exit status {finished.status} with no error message")
    return Failure(stage, _UNEXPLAINED.get(stage, Kind.DIAGNOSTIC), message, excerpt=excerpt(lines))
