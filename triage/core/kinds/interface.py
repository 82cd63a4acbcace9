"""What a kind of failure is: how it is seen, named and told from others of its kind."""

from dataclasses import dataclass
from enum import Enum, auto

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
    """A kind of failure. The defaults suit one that is told by its message."""

    name: str
    """As `Failure.kind`, the JSON and `case.toml` have it."""
    noun: str = ""
    """As a sentence has it. If it is empty, the message speaks for itself."""
    in_shell = in_prose = ""
    """Patterns for how a shell, and how a report's author, tell of it."""
    claimed_seconds: float | None = None
    """The time limit for a report that claims it, unless the user gives one."""

    is_bug = True
    is_reported_by_a_pass = False
    is_said_by_verifiers = False
    """Whether invalid input gives it too."""
    is_fatal = False
    """Whether the process dies of it, and has a stack."""
    is_runaway = False
    """Whether it does not end by itself, and is stopped at a limit."""
    is_measured = False
    """Whether it shows only when the time that steps take is held against what is usual."""
    is_raised = False
    """Whether it is an exception of Python's."""
    is_in_results = False
    """Whether it shows only when results are compared."""
    is_in_linking = is_in_loading = is_in_building = False
    """The step of making or using binaries that it lies in, if any."""

    @property
    def is_in_binaries(self) -> bool:
        """Whether it can come about with no IR at all."""
        return self.is_in_linking or self.is_in_loading or self.is_in_building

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

    def early_limits(self, limits: Limits) -> Limits | None:
        """Lower limits at which a candidate can already be judged."""
        return None

    def exceeded_limits(self, limits: Limits) -> Limits:
        """The limits that the failure is to exceed, which its case records."""
        return Limits()
