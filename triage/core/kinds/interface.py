"""What a kind of failure is: how it is seen, named and told from others of its kind."""

from dataclasses import dataclass
from enum import Enum, auto

from triage.core.case import Ending
from triage.core.failure.messages import mask, say_the_same, split_printed_op, summarize_op
from triage.core.outcome import Failure, Stage
from triage.system.process import Finished, Limits


class Level(Enum):
    """How closely two failures must agree to count as one bug."""

    EXACT = auto()
    """For the candidates of a reduction: the signature, and the very top of the stack."""
    SIGNATURE = auto()
    """For two programs on one build."""
    NEARBY = auto()
    """For a stack that varies from run to run: the known frames are near the top."""
    LOOSE = auto()
    """For another build, or a report's claim: words and frames may drift."""


@dataclass(frozen=True)
class Signature:
    """What stays the same of a failure while its program shrinks."""

    stage: Stage
    kind: str
    signal: str | None = None
    message: str = ""
    operation: str = ""
    pass_name: str | None = None
    frames: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = [self.signal, self.message, self.operation, " < ".join(self.frames), self.pass_name]
        return " | ".join([f"{self.stage} {self.kind}", *filter(None, parts)])


class FailureKind:
    """A kind of failure. The defaults suit one that is identified by its message."""

    name: str
    """As `Failure.kind`, the JSON and `case.toml` have it."""
    noun: str = ""
    """As a sentence has it. If it is empty, the message speaks for itself."""
    in_shell = in_prose = ""
    """Patterns for the words that a shell, and that a report's author, have for it."""
    claimed_seconds: float | None = None
    """The time limit for a report that claims it, unless the user gives one."""

    def detect(self, finished: Finished, logged: Failure | None, stage: Stage) -> Failure | None:
        """The failure of a run, if it is of this kind for a reason that no log format shows."""
        return None

    def signature(self, failure: Failure) -> Signature:
        words, printed = split_printed_op(failure.message)
        operation = summarize_op(printed or failure.operation or "")
        return Signature(failure.stage, failure.kind, failure.signal, mask(words), operation)

    def same(self, known: Failure, seen: Failure, level: Level) -> bool:
        """Compares two failures of this kind. Only `same_bug` calls it."""
        if level is Level.LOOSE:
            return not known.message or say_the_same(known, seen)
        return self.signature(known) == self.signature(seen)

    def stable_part(self, known: Failure, rerun: Failure) -> Failure | None:
        """What is left of `known` when a second run of the same input differs, if enough is."""
        return None

    def has_generic_signature(self, failure: Failure) -> bool:
        """Whether its signature would fit any other bug of this kind."""
        return not failure.message

    def what_happened(self, failure: Failure) -> str:
        """A few words for it, such as `run-time error`."""
        return f"{'run-time ' * (failure.stage is Stage.RUN)}{self.noun or self.name}"

    def evidence(self, failure: Failure) -> str:
        """The words of its log that an issue quotes above the stack."""
        return failure.excerpt or failure.message

    def ending(self) -> Ending | None:
        """How lit's `not` sees a tool that fails this way. None if the tool does not end."""
        return Ending.ERROR

    def claimed_stage(self, likely: Stage) -> Stage:
        """The stage of a report's claim, if the words around it suggest `likely`."""
        return likely

    def is_about_a_library(self, failure: Failure) -> bool:
        """Whether an audit of the libraries that a script has loaded may explain it."""
        return False

    def early_limits(self, limits: Limits) -> Limits | None:
        """Lower limits at which a candidate can already be judged."""
        return None

    def exceeded_limits(self, limits: Limits) -> Limits:
        """The limits that the failure is to exceed, which its case records."""
        return Limits()
