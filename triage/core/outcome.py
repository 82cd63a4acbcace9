"""How a run ended. The machine's faults and our own cancelling are none of these: they raise."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from triage.core.call import Call
from triage.core.case import ToolCase
from triage.core.failure.model import Failure
from triage.system.process import Usage

if TYPE_CHECKING:
    from numpy.typing import NDArray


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
