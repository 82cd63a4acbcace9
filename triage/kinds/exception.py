"""An exception that a script ends in."""

from dataclasses import replace

from triage.failure.model import Failure, Kind
from triage.kinds.interface import FailureKind, Level, Signature


class ScriptException(FailureKind):
    name = Kind.EXCEPTION
    is_raised = True

    def signature(self, failure: Failure) -> Signature:
        masked = super().signature(failure)
        # The mask takes out a function's name where it is quoted.
        names = (name for name in failure.symbols if name not in masked.message)
        return replace(masked, operation=" ".join(names))

    def same(self, known: Failure, seen: Failure, level: Level) -> bool:
        if level is Level.LOOSE and known.symbols and seen.symbols:
            return known.symbols == seen.symbols  # The function that is missing; the words change.
        return super().same(known, seen, level)
