"""An error status from the runtime."""

from triage.failure.model import Kind
from triage.kinds.interface import FailureKind


class RuntimeStatus(FailureKind):
    name, noun = Kind.STATUS, "error"
