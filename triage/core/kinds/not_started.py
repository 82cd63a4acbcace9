"""A run that never got as far as a bug."""

from dataclasses import replace

from triage.core.kinds.interface import FailureKind
from triage.core.outcome import CannotRun, Cause, Failure, Kind, Stage


class NotStarted(FailureKind):
    name = Kind.NOT_STARTED


def cannot_run(stage: Stage, cause: Cause, message: str) -> CannotRun:
    return CannotRun(Failure(stage, Kind.NOT_STARTED, message, cause))


def as_refusal(failure: Failure, cause: Cause | None) -> Failure:
    """A failure that has turned out to be a fault of the input."""
    return replace(failure, kind=Kind.NOT_STARTED, cause=cause)


def as_bug(refusal: Failure) -> Failure:
    """A refusal as the failure itself, for a report that is about just that. Its cause stays."""
    return replace(refusal, kind=Kind.STATUS if refusal.stage is Stage.RUN else Kind.DIAGNOSTIC)
