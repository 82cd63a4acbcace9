"""How a failure is to be reduced: from which form of the program, and by which oracle."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reducers import text
from reducers.model import Schedule
from reducers.text import Text
from triage.errors import TriageError
from triage.failure.model import Kind
from triage.intake.programs import BYTECODE_MAGIC
from triage.process import Limits
from triage.reduction.oracle import Candidate, Judge
from triage.runner import Runner

_LARGEST_TEXT = 256 << 20
_RUNAWAY_MEMORY = 1 << 30
_AS_TEXT = "The IR was reduced as text: printed by the toolchain, it does not fail this way."


@dataclass(frozen=True)
class Plan:
    """`judge` has accepted `program`."""

    program: Candidate
    judge: Judge
    schedule: Schedule[Any]
    notes: tuple[str, ...] = ()
    ops_before: int | None = None
    """Of the user's program, where that is not `program`'s own count."""


def for_candidates(runner: Runner, original_seconds: float) -> Runner:
    """A candidate that takes much longer than the original has a problem of its own."""
    return runner.within(runner.limits.seconds or 10 + 5 * original_seconds)


def impatience(limits: Limits, kind: Kind) -> Limits | None:
    if kind is Kind.HANG and limits.seconds:
        return replace(limits, seconds=min(limits.seconds, max(limits.seconds / 10, 1)))
    if kind is Kind.OUT_OF_MEMORY:
        return replace(limits, memory=min(limits.memory or _RUNAWAY_MEMORY, _RUNAWAY_MEMORY))
    return None


def as_text(program: Path, judge: Judge) -> Plan:
    """For bugs in the parser, and IR that the toolchain cannot print."""
    with program.open("rb") as file:
        is_bytecode = file.read(len(BYTECODE_MAGIC)) == BYTECODE_MAGIC
    if is_bytecode or program.stat().st_size > _LARGEST_TEXT:
        raise TriageError(
            "Printed again by the toolchain, the IR does not fail this way, and as it stands it is "
            f"{'bytecode' if is_bytecode else 'over 256 MB'}, which cannot be reduced as text.",
            "File it as it is, with the output of `iree-triage repro`.",
        )
    return Plan(Text.read(program), judge, text.SCHEDULE, notes=(_AS_TEXT,))
