"""Adds to a problem what keeps its candidates valid for the framework that they came from."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from reducers.mlir import functions
from reducers.mlir.checked_sizes import checked_sizes
from reducers.mlir.module import Module
from reducers.mlir.passes.sizes import SIZES
from reducers.model import Schedule
from triage.model.call import Call, Framework
from triage.model.case import ToolCase
from triage.reduction.forms.exported import ExportedForm
from triage.reduction.guards.unverified_ops import is_custom_call, unchanged
from triage.reduction.problem import Guard, Problem
from triage.reduction.recording import record
from triage.references.frameworks.checking import objection, true_shapes
from triage.references.frameworks.table import FrameworkKind, framework_of
from triage.references.frameworks.worker import Worker
from triage.runtime.entry import find_entry
from triage.runtime.values import Array, arrays_of

_Problem = Problem[Any, ToolCase]


def kept_valid(problem: _Problem, call: Call | None = None) -> _Problem:
    """MLIR's verifiers accept nonsense in ONNX and torch ops, and in custom calls.

    `call` has inputs that the original takes.
    """
    if not isinstance(start := problem.start, Module):
        return problem
    if any(map(is_custom_call, start.root.walk())):
        problem = _guarded(problem, Guard("keeps custom calls", unchanged(start, is_custom_call)))
    kind = framework_of(start)
    return _for_framework(problem, kind, call) if kind and not kind.reads_mlir else problem


def _for_framework(problem: _Problem, kind: FrameworkKind, call: Call | None) -> _Problem:
    worker, is_unchanged = Worker(kind, problem.runner), unchanged(problem.start, kind.owns)
    if not worker.is_installed():
        note = (
            f"The shapes and settings of the ops were kept, since only {kind.title} can check "
            f"others. With it ({kind.install_command}) the case can be smaller"
            f"{f', and comes as {kind.exports} too' if kind.exports else ''}."
        )
        return _guarded(problem, Guard(f"keeps the ops of {kind.title}", is_unchanged), note)

    recorded = _recorded(problem, kind, call) if call and call.inputs else {}

    def is_valid(candidate: Module) -> bool:
        return objection(worker, candidate, recorded) is None

    if why := objection(worker, problem.start, recorded):
        why = re.sub(rf"^{kind.title}: ", "", why).rstrip(".")
        note = f"{kind.title} could not confirm that the original is valid: {why}."
        guard: Guard[Any, ToolCase] = Guard(
            f"unchanged or valid for {kind.title}", lambda c: is_unchanged(c) or is_valid(c)
        )
        problem = _guarded(problem, guard, note)
    else:
        problem = _guarded(problem, Guard(f"valid for {kind.title}", is_valid))
    if kind.exports:
        problem = replace(problem, form=ExportedForm(problem.form, worker, kind.exports))
    shrink = checked_sizes(partial(true_shapes, worker))
    tiers = [
        [each for own in tier for each in ((shrink, own) if own.name == SIZES.name else (own,))]
        for tier in problem.schedule.tiers
    ]
    return replace(problem, schedule=Schedule(tiers, problem.schedule.opening))


def _recorded(problem: _Problem, kind: FrameworkKind, call: Call) -> dict[int, Array]:
    """The original's values. Made-up ones do not suit a part whose shapes are computed."""
    module, call = problem.start, Call(call.function, call.inputs, reference=Framework(kind.name))
    if not (entry := find_entry(module, call.function)) or "?" not in module.text:
        return {}
    ids = (value.id for value in functions.arguments(entry.function))
    pairs = zip(ids, arrays_of(call.inputs), strict=False)
    recording = record(problem.runner, problem.case.command, call, module, entry, both=False)
    return {id_: array for id_, array in pairs if array is not None} | recording.right


def _guarded(problem: _Problem, guard: Guard[Any, ToolCase], *notes: str) -> _Problem:
    return replace(problem, guards=(*problem.guards, guard), notes=(*problem.notes, *notes))
