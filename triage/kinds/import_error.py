"""A library or an extension that does not load."""

from triage.failure.model import Kind
from triage.kinds.interface import FailureKind


class ImportFailure(FailureKind):
    name, noun = Kind.IMPORT, "import error"
    is_in_loading = True
