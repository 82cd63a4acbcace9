"""Output that is not what was expected."""

from triage.core.kinds.interface import FailureKind, Level, Signature
from triage.core.outcome import Failure, Kind, Stage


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


def wrong_result(message: str = "", stage: Stage = Stage.RUN) -> Failure:
    return Failure(stage, Kind.WRONG_RESULT, message)
