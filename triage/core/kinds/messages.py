"""The kinds of failure in which a tool ends by itself, with an error or with wrong output."""

import re
from dataclasses import replace

from triage.core.kinds.interface import FailureKind, Level, Signature
from triage.core.outcome import Failure, Kind, Stage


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
        return bool(failure.files or failure.symbols)  # Else it is only about Python's names.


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


class WrongResult(FailureKind):
    """Its message is no part of its signature, since the numbers change with every cut."""

    name, noun = Kind.WRONG_RESULT, "wrong result"
    in_shell = r"Not equal to tolerance|Mismatched elements|Arrays are not (?:almost )?eq"
    in_prose = r"""miscompil\w+|disagree\w*|garbage|comes[ ]out[ ](?:as|wrong)
        | (?:not|n't)[ ]match[ ](?:the[ ])?(?:expected(?=[ ]\()|golden|reference)
        | should[ ](?:agree|be[ ](?:equal|identical))
        | (?:wrong|incorrect|different|bad|unexpected|inconsistent|mismatch\w*)[ ](?:\w+[ ])?
          (?:results?|outputs?|values?|answers?|numerics|numbers|sign)
        | (?:wrong|incorrect|unexpected)[ ](?:\w+[ ])?(?:shapes?|d?types?|sizes?|rank)
        | (?:results?|outputs?|values?|answers?)[ ](?:\w+[ ]){0,3}(?:wrong|incorrect|differs?
          |different|mismatch\w*|discrepancy|(?:do|does|did)(?:[ ]not|n't)[ ]match)
        | (?:numeric\w*|accuracy|correctness)[ ]
          (?:issue|error|mismatch|bug|problem|differen|failure|regression)\w*
        | (?:give|return|produce|yield|output|get)s?[ ](?:all[ ]|only[ ])?(?:nans?|zeros)"""

    def signature(self, failure: Failure) -> Signature:
        return Signature(failure.stage, failure.kind)

    def same(self, known: Failure, seen: Failure, level: Level) -> bool:
        return True

    def has_generic_signature(self, failure: Failure) -> bool:
        return True

    def what_happened(self, failure: Failure) -> str:
        return self.noun

    def claimed_stage(self, likely: Stage) -> Stage:
        return Stage.RUN


class NotStarted(FailureKind):
    """A run that never got as far as a bug."""

    name = Kind.NOT_STARTED
