"""What a kind of reference is: how `--against` names one, and how it evaluates a call."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reducers.mlir.ir import Module
from triage.core.case import Call, Reference, ToolCase
from triage.core.outcome import Outcome
from triage.execution.runner import Runner
from triage.execution.runtime.values import Array

Evaluate = Callable[[Call], Outcome]
"""Gives the results of a call, as the `outputs` of its outcome."""


@dataclass(frozen=True)
class Precise:
    """An `Evaluate` that can also compute in f64, and round as a right implementation would."""

    evaluate: Evaluate
    precisely: Callable[[Call, int | None, str], Sequence[Array]]
    """Takes the call and the arguments of the workers' `Arithmetic`. It gives no results if the
    program cannot be run so."""

    def __call__(self, call: Call) -> Outcome:
        return self.evaluate(call)


@dataclass(frozen=True)
class ReferenceKind:
    """One entry in the table of references."""

    name: str
    """The `name` of the references that it evaluates."""
    usage: str
    """What to write after `--against`, for the message that lists the choices."""
    choose: Callable[[str, ToolCase], Reference | None]
    """The reference that this value of `--against` names for the case, if it is of this kind."""
    evaluating: Callable[[Runner, Path, Module | None, Any], AbstractContextManager[Evaluate]]
    """Gets the reference ready for a program, which is also given as a tree."""
