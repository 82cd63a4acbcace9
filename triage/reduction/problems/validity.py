"""Adds to a problem what keeps its candidates valid for the framework that they came from."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from reducers.mlir import functions
from reducers.mlir.checked_sizes import checked_sizes
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.locations import op_name
from reducers.mlir.passes.sizes import SIZES
from reducers.mlir.types import dims_of, shaped
from reducers.model import Schedule
from triage.core.case import Call, Framework, ToolCase
from triage.execution.frameworks.checking import export, objection, true_shapes
from triage.execution.frameworks.table import FrameworkKind, framework_of
from triage.execution.frameworks.worker import Worker
from triage.execution.runtime.entry import find_entry
from triage.execution.runtime.values import Array, arrays_of
from triage.reduction.forms import generic_form
from triage.reduction.problem import Form, Guard, Problem
from triage.reduction.recording import given_values, record

_MOST_ELEMENTS_OF_A_SETTING = 16
# The other ops take no float that decides a shape.
_SHAPED_BY_FLOATS = re.compile(r"onnx\.(?:Resize|Upsample|Range|OneHot)$")


def is_custom_call(op: Op) -> bool:
    return op.name.endswith("hlo.custom_call")


def unchanged(original: Module, is_unverified: Callable[[Op], bool]) -> Callable[[Module], bool]:
    """Tells whether each such op of a candidate is like one of the original's."""
    allowed = _forms(original, is_unverified)
    return lambda candidate: _forms(candidate, is_unverified) <= allowed


def _forms(module: Module, is_unverified: Callable[[Op], bool]) -> set[object]:
    producers = module.root.producers()

    def operand(user: Op, value: Value) -> object:
        maker, shape, name = producers.get(value), shaped(value.type), op_name(user)
        if maker and not shape:
            return form(maker)
        is_short = shape and len(shape.dims) < 2 and shape.elements <= _MOST_ELEMENTS_OF_A_SETTING
        if maker and not maker.operands and shape and is_short and name.startswith("onnx."):
            is_setting = "f" not in shape.element or _SHAPED_BY_FLOATS.match(name)
            # By its id, since it may be written out in another way.
            return (value.type, value.id) if is_setting else value.type
        return value.type

    def form(op: Op) -> object:
        operands = tuple(operand(op, value) for value in op.operands)
        settings = op.settings.items() if op.operands or not op.results else _unless_tensor(op)
        return op.name, operands, tuple(v.type for v in op.results), frozenset(settings)

    unverified = filter(is_unverified, module.root.walk())
    return {form(op) for op in unverified if op_name(op) != "onnx.Constant"}


def _unless_tensor(op: Op) -> list[tuple[str, str]]:
    return [(key, text) for key, text in op.settings.items() if not text.startswith("dense")]


@dataclass(frozen=True)
class ExportedForm(Form[Any, ToolCase]):
    """The form `ir`, whose presentations also get a model file."""

    ir: Form[Any, ToolCase]
    worker: Worker
    suffix: str

    def realize(self, candidate: Any, case: ToolCase, folder: Path) -> ToolCase:
        return self.ir.realize(candidate, case, folder)

    def presentations(self, problem: Problem[Any, ToolCase], candidate: Any) -> Iterator[ToolCase]:
        for case in self.ir.presentations(problem, candidate):
            # From the very text, whose arguments may have been put in another order.
            module = generic_form(problem.runner, case)
            target = case.program.with_suffix(self.suffix)
            yield replace(case, model=export(self.worker, module, target) if module else None)


_Problem = Problem[Any, ToolCase]


def kept_valid(problem: _Problem, call: Call | None = None) -> _Problem:
    """MLIR's verifiers accept nonsense in ONNX and torch ops, and in custom calls.

    `call` has inputs that the original takes.
    """
    if not isinstance(start := problem.start, Module):
        return problem
    if any(map(is_custom_call, start.root.walk())):
        problem = problem.guarded(Guard("keeps custom calls", unchanged(start, is_custom_call)))
    kind = framework_of(start)
    return _for_framework(problem, kind, call) if kind and not kind.reads_mlir else problem


def _for_framework(problem: _Problem, kind: FrameworkKind, call: Call | None) -> _Problem:
    worker, is_unchanged = Worker(kind, problem.runner), unchanged(problem.start, kind.owns)
    if not worker.is_installed():
        note = (
            f"The shapes and settings of the ops were kept, since only {kind.title} can check "
            f"others. With it (the `{kind.extra}` extra) the case can be smaller"
            f"{f', and comes as {kind.exports} too' if kind.exports else ''}."
        )
        return problem.guarded(Guard(f"keeps the ops of {kind.title}", is_unchanged), note)

    recorded = _recorded(problem, kind, call) if call and call.inputs else {}

    def is_valid(candidate: Module) -> bool:
        return objection(worker, candidate, recorded) is None

    if why := objection(worker, problem.start, recorded):
        why = re.sub(rf"^{kind.title}: ", "", why).rstrip(".")
        note = f"{kind.title} could not confirm that the original is valid: {why}."
        if not recorded and any(map(_takes_open_sizes, functions.entry_points(problem.start))):
            note = "The ops' shapes were kept, since no input sizes that fit were found."
        name = f"unchanged or valid for {kind.title}"
        problem = problem.guarded(Guard(name, lambda c: is_unchanged(c) or is_valid(c)), note)
    else:
        problem = problem.guarded(Guard(f"valid for {kind.title}", is_valid))
    if kind.exports:
        problem = replace(problem, form=ExportedForm(problem.form, worker, kind.exports))
    shrink = checked_sizes(partial(true_shapes, worker))
    tiers = [
        [each for own in tier for each in ((shrink, own) if own.name == SIZES.name else (own,))]
        for tier in problem.schedule.tiers
    ]
    return replace(problem, schedule=Schedule(tiers, problem.schedule.opening))


def _takes_open_sizes(function: Op) -> bool:
    return any(None in dims_of(value.type) for value in functions.arguments(function))


def _recorded(problem: _Problem, kind: FrameworkKind, call: Call) -> dict[int, Array]:
    """The original's values. Made-up ones do not suit a part whose shapes are computed."""
    module, call = problem.start, Call(call.function, call.inputs, reference=Framework(kind.name))
    if not (entry := find_entry(module, call.function)) or "?" not in module.text:
        return {}
    recording = record(problem.runner, problem.case.command, call, module, entry, both=False)
    return recording.right and given_values(entry, arrays_of(call.inputs)) | recording.right
