"""One thing defined twice in a process."""

from triage.failure.model import Kind
from triage.kinds.interface import FailureKind


class DuplicateDefinition(FailureKind):
    name, noun = Kind.ODR, "duplicate definition"
    is_in_loading = True
