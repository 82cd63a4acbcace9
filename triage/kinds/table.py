"""The kinds of failure, and what a run's ending amounts to."""

from collections.abc import Sequence
from pathlib import Path

from triage.failure.classify import classify
from triage.failure.model import Failure, Stage
from triage.kinds.build import BuildFailure
from triage.kinds.crash import Crash
from triage.kinds.diagnostic import Diagnostic
from triage.kinds.exception import ScriptException
from triage.kinds.hang import Hang
from triage.kinds.import_error import ImportFailure
from triage.kinds.interface import FailureKind, Signature
from triage.kinds.link import Link
from triage.kinds.not_started import NotStarted
from triage.kinds.odr import DuplicateDefinition
from triage.kinds.out_of_memory import OutOfMemory
from triage.kinds.slow import Slow
from triage.kinds.status import RuntimeStatus
from triage.kinds.wrong_result import WrongResult
from triage.model.outcome import CannotRun, Failed, Outcome, Passed
from triage.process import Finished

KINDS: dict[str, FailureKind] = {
    kind.name: kind
    for kind in (
        Diagnostic(),
        Crash(),
        Link(),
        Hang(),
        OutOfMemory(),
        Slow(),
        RuntimeStatus(),
        WrongResult(),
        ScriptException(),
        ImportFailure(),
        DuplicateDefinition(),
        BuildFailure(),
        NotStarted(),
    )
}


def kind_of(failure: Failure) -> FailureKind:
    return KINDS[failure.kind]


def signature_of(failure: Failure) -> Signature:
    return kind_of(failure).signature(failure)


def detect(finished: Finished, stage: Stage, binaries: Sequence[Path] = ()) -> Failure | None:
    """The failure of a run, or None if it passed. Its frames are named from `binaries`."""
    logged = classify(finished, stage, binaries)
    detected = (kind.detect(finished, logged, stage) for kind in KINDS.values())
    return next(filter(None, detected), logged)


def outcome_of(failure: Failure | None, seconds: float = 0, log: str = "") -> Outcome:
    """The outcome of a step that gave this failure, or none."""
    if failure is None:
        return Passed(seconds=seconds, log=log)
    return (Failed if kind_of(failure).is_bug else CannotRun)(failure, seconds=seconds, log=log)
