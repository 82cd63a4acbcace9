"""A linker's error, in a build or in the compiler's own link step."""

from triage.failure.model import Kind
from triage.kinds.interface import FailureKind


class Link(FailureKind):
    name, noun = Kind.LINK, "link failure"
    is_reported_by_a_pass = is_in_linking = True
