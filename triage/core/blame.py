"""Where a failure comes from."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


@dataclass(frozen=True)
class SourcePlace:
    """A place in IREE's source. `file` is from the repository's root."""

    file: str
    function: str | None = None
    line: int | None = None
    url: str | None = None


@dataclass(frozen=True)
class Suspect:
    """A commit that may have fixed the failure, or brought it in, between two releases."""

    commit: str
    subject: str
    change: Literal["fix", "break"]
    between: tuple[str, str]


@dataclass(frozen=True)
class ModelOp:
    """An op as the model's owner knows it."""

    op: str
    """Such as `onnx.GridSample`."""
    name: str = ""
    """The node's name or the location, whole."""
    line: str | None = None
    """The Python line that made it, such as `net.py:23`."""

    def __str__(self) -> str:
        places = dict.fromkeys(filter(None, (self.name, self.line)))
        return f"{self.op} at {', '.join(places)}" if places else self.op


class Reason(StrEnum):
    """Why values go wrong at an op."""

    OP = "op"
    FUSION = "fusion"
    ROUNDING = "rounding"
    OVERFLOW = "overflow"
    NOT_FINITE = "not-finite"


@dataclass(frozen=True)
class ErrorAtDepth:
    """How far an op's results are from the reference's, as a part of the largest right value."""

    depth: int
    """The op's place among those that compute, from 1."""
    name: str = ""
    error: float | None = None
    """None if only one side is finite."""


@dataclass(frozen=True, kw_only=True)
class FirstWrong(ModelOp):
    """The op at which a wrong result, a NaN or an infinity begins."""

    reason: Reason
    explanation: str
    max_error: float | None = None
    """The largest absolute error of its results. None if that is not finite."""
    errors: tuple[ErrorAtDepth, ...] = ()
    """A sample of the errors along the whole program."""


@dataclass(frozen=True)
class Cost:
    """The CPU time that a pass or a dispatch takes, and the bytes that it adds to the peak."""

    name: str
    cpu_seconds: float
    memory: int = 0


class Nature(StrEnum):
    """What sort of failure a cause amounts to."""

    BUG = "bug"
    UNIMPLEMENTED = "unimplemented"
    REFUSAL = "refusal"
    """The compiler means to refuse the program."""


@dataclass(frozen=True)
class RootCause:
    """The offending op, and the pass that made it or should have removed it."""

    op: str | None
    pass_name: str
    reason: str
    nature: Nature | None = None
    """None if that cannot be told."""
    is_left_over: bool = False
    """Whether the pass succeeds, but leaves the op for a later pass to fail on."""


@dataclass(frozen=True)
class Blame:
    """Where a failure is. Passes go by their flags' names; `introduced_by` first makes `op`."""

    phase: str | None = None
    dispatch: str | None = None
    pass_name: str | None = None
    cause: RootCause | None = None
    op: str | None = None
    introduced_by: str | None = None
    lines: tuple[int, ...] = ()
    """Of the input."""
    source: SourcePlace | None = None
    suspects: tuple[Suspect, ...] = ()
    """The likeliest first."""
    source_notes: tuple[str, ...] = ()
    """What else the checkout told, or why it told nothing."""
    costly_passes: tuple[Cost, ...] = ()
    costly_dispatches: tuple[Cost, ...] = ()
    model_ops: tuple[ModelOp, ...] = ()
    """The ops behind the failure, where their locations name a node or a Python line."""
    first_wrong: FirstWrong | None = None
    diff: str | None = None
    """How the wrong dispatch's IR differs from that of the reference release, after the pass."""
