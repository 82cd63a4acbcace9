"""An error that the compiler reports."""

from triage.failure.model import Kind
from triage.kinds.interface import FailureKind


class Diagnostic(FailureKind):
    name, noun = Kind.DIAGNOSTIC, "error"
    is_reported_by_a_pass = is_said_by_verifiers = True
