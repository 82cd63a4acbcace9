"""The kinds of failure that are told apart by their message."""

import re
from dataclasses import replace

from triage.core.kinds.interface import FailureKind, Level, Signature
from triage.core.outcome import Failure, Kind


class Diagnostic(FailureKind):
    name, noun = Kind.DIAGNOSTIC, "error"

    def signature(self, failure: Failure) -> Signature:
        masked = super().signature(failure)
        if not failure.culprit:
            return masked
        # Which of the culprit's constants or casts the error names is chance.
        words = re.sub(r"'\w+\.[\w.]+'", "'op'", masked.message)
        return replace(masked, message=words, operation=failure.culprit)

    def same(self, known: Failure, seen: Failure, level: Level) -> bool:
        if not (known.culprit and seen.culprit):
            known, seen = replace(known, culprit=None), replace(seen, culprit=None)
        elif level is Level.LOOSE:
            return known.culprit == seen.culprit
        return super().same(known, seen, level)


class RuntimeStatus(FailureKind):
    name, noun = Kind.STATUS, "error"


def is_runtime_status(failure: Failure) -> bool:
    return failure.kind is Kind.STATUS


class Link(FailureKind):
    name, noun = Kind.LINK, "link failure"


class BuildFailure(FailureKind):
    name, noun = Kind.BUILD, "build error"


class ImportFailure(FailureKind):
    name, noun = Kind.IMPORT, "import error"

    def is_about_a_library(self, failure: Failure) -> bool:
        return True


class DuplicateDefinition(ImportFailure):
    name, noun = Kind.ODR, "duplicate definition"


class ScriptException(FailureKind):
    name = Kind.EXCEPTION

    def is_about_a_library(self, failure: Failure) -> bool:
        return bool(failure.symbols)  # They name a function that a library should have registered.

    def signature(self, failure: Failure) -> Signature:
        masked = super().signature(failure)
        # The mask takes out a function's name where it is quoted.
        names = (name for name in failure.symbols if name not in masked.message)
        return replace(masked, operation=" ".join(names))

    def same(self, known: Failure, seen: Failure, level: Level) -> bool:
        if level is Level.LOOSE and known.symbols and seen.symbols:
            return known.symbols == seen.symbols  # The function that is missing; the words change.
        return super().same(known, seen, level)
