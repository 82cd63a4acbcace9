"""Runs a script once, and tells what it gave to IREE and which libraries it loaded."""

import contextlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from triage.core.case import ScriptCase
from triage.core.outcome import Outcome
from triage.execution.runner import Runner
from triage.execution.runtime.values import Array
from triage.sources.scripts.running import fresh, run_in, through
from triage.sources.scripts.triage_shim.journal import EVENTS
from triage.system import process

Saved = Mapping[str, Any]
"""An array in a file: see `array`."""


@dataclass(frozen=True)
class Event:
    """`ok` is None for a step that the script died in.

    | `kind` | What happened |
    |---|---|
    | tool, api | `argv` ran on `program` or on one of `files`, with the IREE installed at `home` |
    | call | `function` was called with `inputs` on `driver`, and gave `results` |
    | mismatch | NumPy found that the two `inputs` differ |
    | library, installed | `program` was loaded; the second is part of a package |
    | built | `program` is what TVM built last |
    """

    id: str
    kind: str
    ok: bool | None = None
    argv: Sequence[str] = ()
    cwd: str = ""
    program: str = ""
    files: Mapping[str, str] = field(default_factory=dict)
    home: str | None = None
    function: str = ""
    driver: str | None = None
    inputs: Sequence[Saved] = ()
    results: Sequence[Saved] = ()
    rtol: float | None = None
    atol: float | None = None


@dataclass(frozen=True)
class Observation:
    outcome: Outcome
    events: tuple[Event, ...]

    def of(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.kind in kinds]


def observe(runner: Runner, case: ScriptCase) -> Observation:
    """The files that the events name last as long as we do."""
    journal = process.lasting_scratch()
    (journal / EVENTS).touch()
    start = fresh(runner, through("observe", str(journal)))
    outcome = run_in(process.lasting_scratch(), case, start)
    steps: dict[str, dict[str, Any]] = {}
    for line in (journal / EVENTS).read_text().splitlines():
        with contextlib.suppress(ValueError):  # The script died in the middle of a line.
            details = json.loads(line)
            steps.setdefault(details["id"], {}).update(details)
    return Observation(outcome, tuple(Event(**each) for each in steps.values() if "kind" in each))


def array(saved: Saved) -> Array:
    """Loads an array that the script's journal has saved."""
    return np.fromfile(saved["path"], saved["dtype"]).reshape(saved["shape"])
