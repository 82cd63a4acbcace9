"""Turns the failure of a whole test into that of an ordinary case, which can be taken apart."""

from typing import TypeVar

from triage.core.case import Case, ToolCase
from triage.reproduction.attempts import Occurrence, attempt
from triage.system.errors import MachineError, TriageError

C = TypeVar("C", Case, ToolCase)


def as_plain(seen: Occurrence[C]) -> Occurrence[C]:
    """The same failure in one split, one function or one call. Other failures stay as they are."""
    if not (plain := seen.outcome.plain):
        return seen
    again = attempt(seen.runner, plain, [seen.failure], fit=False)
    if again.machine_fault:
        raise MachineError(again.machine_fault, "")
    if not again.occurrence:
        raise TriageError(
            f"The test fails ({seen.failure.message or seen.failure.kind}), but the part that "
            "fails does not do so alone, with its results returned and compared.",
            "Give --against a build that is right, or give --test a script that runs the test.",
        )
    return Occurrence(again.runner, plain, plain, again.occurrence.outcome)
