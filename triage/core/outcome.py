"""How a run ended, and a failure as data, whether we saw it or a report shows it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar

from triage.core.case import Call, ToolCase
from triage.system.process import Usage

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Stage(StrEnum):
    """The step in which a failure happened."""

    COMPILE = "compile"
    RUN = "run"
    SCRIPT = "script"
    BUILD = "build"


class Kind(StrEnum):
    """The names of the kinds that logs show. `triage.core.kinds` has what each of them means."""

    DIAGNOSTIC = "diagnostic"
    CRASH = "crash"
    LINK = "link"
    HANG = "hang"
    OUT_OF_MEMORY = "out-of-memory"
    SLOW = "slow"
    NOT_STARTED = "not-started"
    STATUS = "status"
    WRONG_RESULT = "wrong-result"
    EXCEPTION = "exception"
    IMPORT = "import"
    ODR = "odr"
    BUILD = "build"


class Cause(StrEnum):
    """What sort of crash it was, or why a tool never got as far as the bug."""

    SIGNAL = "signal"
    ASSERTION = "assertion"
    LLVM_ERROR = "llvm-error"
    UNREACHABLE = "unreachable"
    STACK_OVERFLOW = "stack-overflow"
    SANITIZER = "sanitizer"

    BAD_FLAG = "bad-flag"
    MISSING_FILE = "missing-file"
    BAD_IR = "bad-ir"
    NO_TARGET = "no-target"
    NO_DEVICE = "no-device"
    NO_TOOL = "no-tool"
    BAD_INPUT = "bad-input"
    MISSING_PACKAGE = "missing-package"
    NOT_ALLOWED = "not-allowed"
    MACHINE = "machine"
    UNDEFINED = "undefined"


REFUSALS = (Cause.BAD_IR, Cause.BAD_INPUT, Cause.BAD_FLAG, Cause.NO_TARGET)
"""The causes for which a tool turns down what it was given. A report can be about just that."""


@dataclass(frozen=True)
class Frame:
    """One line of a stack. `offset` is the address within `module`.

    `doubtful` marks a `function` that is only the nearest export, and so probably wrong.
    """

    index: int
    module: str | None = None
    function: str | None = None
    address: int | None = None
    offset: int | None = None
    file: str | None = None
    line: int | None = None
    doubtful: bool = False
    function_offset: int | None = None
    """How far past the start of `function` the dump says that the address is."""
    function_start: int | None = None
    """Where in `module` its function begins, if the binary knows that but not its name."""
    inlined: bool = False
    """Whether its code is part of the next frame's, whose index and address it shares."""


@dataclass(frozen=True)
class Location:
    """A place in a source file that a diagnostic points to or, with no line, the name of an op."""

    file: str
    line: int = 0
    column: int = 0


@dataclass(frozen=True)
class Failure:
    """One failure of a tool or script, with all that its log tells.

    `message` is one line without its location; it is empty for a claim made only in prose.
    """

    stage: Stage
    kind: str
    message: str = ""
    cause: Cause | None = None
    signal: str | None = None
    frames: tuple[Frame, ...] = ()
    """Innermost first."""
    pass_name: str | None = None
    locations: tuple[Location, ...] = ()
    """Where a diagnostic points, then the call sites that led there."""
    operation: str | None = None
    """The first line of the op that a diagnostic printed."""
    culprit: str | None = None
    """The op that causes a diagnostic which names another. It is known only after a diagnosis."""
    symbols: tuple[str, ...] = ()
    """What is missing or duplicated, in link, import and ODR failures."""
    files: tuple[str, ...] = ()
    """The libraries or objects involved in those."""
    excerpt: str = ""
    """The few lines of the log that are worth quoting, without the stack."""
    results: tuple[str, ...] = ()
    """The wrong results that a report pastes, such as `2xf32=3 3`, or only their type."""


@dataclass(frozen=True, eq=False, kw_only=True)
class _Run:
    seconds: float = 0.0
    """The time of the slowest step."""
    usage: Usage = Usage()  # noqa: RUF009 (it is frozen)
    """What the compiler used, in the outcome of a compile step alone."""
    log: str = ""
    """What the last step printed."""
    ran: bool = False
    """Whether the module or the script was run."""
    call: Call | None = None
    """The call as it was made. After a wrong result it states what was expected."""
    outputs: "tuple[NDArray[Any], ...]" = ()
    expected: "tuple[NDArray[Any] | None, ...]" = ()
    allowed: "tuple[NDArray[Any] | None, ...]" = ()
    """The error that each element of each result was allowed, where that was measured."""
    notes: tuple[str, ...] = ()
    """What was compared."""


@dataclass(frozen=True, eq=False)
class Passed(_Run):
    """Nothing failed. `compared` tells whether results were held against anything."""

    compared: bool = False
    omitted: tuple[str, ...] = ()
    """What was not carried out. With any, the pass proves nothing."""

    failure: ClassVar[None] = None


@dataclass(frozen=True, eq=False)
class Failed(_Run):
    """It showed a bug."""

    failure: Failure
    doubts: tuple[str, ...] = ()
    """Reasons why this may be no bug of the compiler's."""
    plain: ToolCase | None = None
    """For a test of many checks or calls: the part that failed, as a case that can be reduced."""


@dataclass(frozen=True, eq=False)
class CannotRun(_Run):
    """It never got as far as a bug. `failure` says why."""

    failure: Failure


Outcome = Passed | Failed | CannotRun


def cannot_run(stage: Stage, cause: Cause, message: str) -> CannotRun:
    return CannotRun(Failure(stage, Kind.NOT_STARTED, message, cause))


def as_refusal(failure: Failure, cause: Cause | None) -> Failure:
    """A failure that has turned out to be a fault of the input."""
    return replace(failure, kind=Kind.NOT_STARTED, cause=cause)


def as_bug(refusal: Failure) -> Failure:
    """A refusal as the failure itself, for a report that is about just that. Its cause stays."""
    return replace(refusal, kind=Kind.STATUS if refusal.stage is Stage.RUN else Kind.DIAGNOSTIC)


def wrong_result(message: str = "", stage: Stage = Stage.RUN) -> Failure:
    return Failure(stage, Kind.WRONG_RESULT, message)


def slow_run(message: str) -> Failure:
    return Failure(Stage.RUN, Kind.SLOW, message)
