"""An error that the compiler reports."""

from dataclasses import replace

from triage.failure.model import Failure, Kind
from triage.kinds.interface import FailureKind


class Diagnostic(FailureKind):
    name, noun = Kind.DIAGNOSTIC, "error"
    is_reported_by_a_pass = is_said_by_verifiers = True


def as_diagnostic(refusal: Failure) -> Failure:
    """A rejection of the input as the failure itself, for a report that is about just that."""
    return replace(refusal, kind=Kind.DIAGNOSTIC, cause=None)
