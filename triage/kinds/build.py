"""An error in building the compiler or an extension."""

from triage.failure.model import Kind
from triage.kinds.interface import FailureKind


class BuildFailure(FailureKind):
    name, noun = Kind.BUILD, "build error"
    is_in_building = True
