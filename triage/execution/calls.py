"""Makes the calls that a run step stands for: of each function, with each set of seeded inputs."""

import itertools
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

from reducers.mlir import functions
from reducers.mlir.module import Module
from triage.core.call import Call, Reference, Tensor
from triage.core.case import ToolCase
from triage.core.failure.model import Cause
from triage.core.outcome import CannotRun, Failed, Outcome, Passed
from triage.execution.judging import judged
from triage.execution.references.interface import Evaluate
from triage.execution.references.table import evaluating
from triage.execution.runtime import in_order
from triage.execution.runtime.compiled import Compiled
from triage.execution.runtime.entry import (
    DYNAMIC_SIZES,
    Entry,
    find_entry,
    nearby_sizes,
    public_functions,
    seeded_inputs,
    shapes_at,
)
from triage.execution.runtime.seeded_parameters import with_seeded_parameters
from triage.execution.runtime.values import ValueType
from triage.execution.timing import timed
from triage.projects.iree.tools import BENCHMARKER
from triage.system import process


def make_calls(module: Compiled, call: Call) -> Outcome:
    """The first failure, else a pass that says what was tried and what was left out."""
    call, seeded = with_seeded_parameters(call, module.outline)
    outcome = _in_order(module, call) if call.before else _of_each_function(module, call)
    outcome = timed(module, outcome)
    return replace(outcome, notes=(seeded, *outcome.notes)) if seeded else outcome


def _in_order(module: Compiled, call: Call) -> Outcome:
    """Each call is judged after those before it have been made."""
    made: list[Call] = []
    notes: tuple[str, ...] = ()
    for each in (*call.before, call):
        entry = module.entry(each.function)
        reference = call.reference if not entry or entry.results else None
        own = replace(call, function=each.function, inputs=each.inputs, expect=each.expect)
        outcome = _of_each_function(module, replace(own, reference=reference, before=tuple(made)))
        if isinstance(outcome, Failed):
            return replace(outcome, plain=_as_one_call(module, outcome.call or own, call.reference))
        if outcome.failure:
            return outcome
        made.append(replace(outcome.call or each, expect=None, before=()))
        notes += outcome.notes
    return replace(outcome, notes=notes)


def _as_one_call(module: Compiled, made: Call, reference: Reference | None) -> ToolCase | None:
    folder = process.lasting_scratch()
    if not (whole := module.runner.read(module.program, module.command, folder / "tree")):
        return None
    entries = [find_entry(whole, each.function) for each in (*made.before, made)]
    if None in entries:
        return None
    program = folder / module.program.with_suffix(".mlir").name
    in_order.as_one_function(whole, list(filter(None, entries))).write(program)
    call = in_order.as_one_call(made)
    call = replace(call, reference=reference, expect=None) if reference else call
    return ToolCase(program, module.command, call)


def _of_each_function(module: Compiled, call: Call) -> Outcome:
    public = public_functions(module.outline) if module.outline else []
    if call.launcher.name == BENCHMARKER:  # With no function named, it runs those with no inputs.
        public = [op for op in public if not functions.arguments(op)] or public
    names = [op.symbol for op in public]
    call = replace(call, function=names[0]) if len(names) == 1 and not call.function else call
    is_open = call.function is None and len(names) > 1
    is_for_one = bool(call.inputs or call.expect)
    passes: list[Passed] = []
    refusals: list[CannotRun] = []
    with ExitStack() as stack:
        evaluate = None
        if call.reference and not call.expect:
            reference = evaluating(module.runner, module.program, module.outline, call.reference)
            evaluate = stack.enter_context(reference)
        for name in names if is_open and not is_for_one else [call.function]:
            outcome = _with_each_input_set(module, replace(call, function=name), evaluate)
            if isinstance(outcome, Failed):
                which = (f"Of {len(names)} functions, it is @{name} that fails.",)
                return replace(outcome, notes=(*which * (is_open and bool(name)), *outcome.notes))
            if isinstance(outcome, Passed):
                passes.append(outcome)
            else:
                refusals.append(outcome)
    if refusals:
        return refusals[0]
    omitted = call.omitted
    if is_open and is_for_one:
        omitted += ("Only one of several functions was run: name it with --function.",)
    return replace(passes[0], notes=sum((each.notes for each in passes), ()), omitted=omitted)


def _with_each_input_set(module: Compiled, call: Call, evaluate: Evaluate | None) -> Outcome:
    entry, outline = module.entry(call.function), module.outline
    if not (entry and entry.arguments and outline) or None in entry.arguments:
        return judged(module, call, evaluate)
    is_chosen = call.inputs in call.input_sets[:1] and len(call.input_sets) > 1 and not call.expect
    if call.inputs and not is_chosen:
        return judged(module, call, evaluate)
    sets = call.input_sets if is_chosen else _seeded_sets(outline, entry)
    wanted = len(DYNAMIC_SIZES) if is_chosen else entry.seeds
    passed: list[tuple[str, Outcome]] = []
    unfit: list[Outcome] = []
    for inputs in itertools.islice(sets, None if evaluate else 1):
        outcome = judged(module, replace(call, inputs=inputs, input_sets=()), evaluate)
        shapes = f"({', '.join(map(str, inputs))})"
        if isinstance(outcome, Passed):
            passed.append((shapes, outcome))
            if len(passed) == wanted:
                break
            continue
        if entry.is_dynamic:
            others = "".join(f" It passes with {each}." for each in dict(passed))
            note = f"The inputs were {shapes}; --input sets others.{others}"
            outcome = replace(outcome, notes=(*outcome.notes, note))
        # A program need not take every size or value, and then its reference fails too.
        if isinstance(outcome, Failed) and not (evaluate and _fails(evaluate, outcome)):
            return outcome
        unfit.append(outcome)
    if not passed:
        return _without_a_fit(unfit) if entry.is_dynamic else unfit[0]
    note = f"{entry.function.symbol} was called with inputs of {' and '.join(dict(passed))}."
    return replace(passed[0][1], notes=(note, *passed[0][1].notes))


def _seeded_sets(outline: Module, entry: Entry) -> Iterator[tuple[Tensor, ...]]:
    """The usual sizes, and then those that the program itself suggests."""
    types = [type_ for type_ in entry.arguments if type_]
    for seed in range(entry.seeds):
        yield tuple(map(ValueType.holding, types, seeded_inputs(outline, types, seed)))
    for sizes in nearby_sizes(entry.function):
        arrays = seeded_inputs(outline, types, shapes=shapes_at(types, sizes))
        yield tuple(map(ValueType.holding, types, arrays))


def _without_a_fit(outcomes: list[Outcome]) -> Outcome:
    """The first outcome. If the reference refused every size, the fault is in our choice."""
    first = outcomes[0]
    if not isinstance(first, CannotRun) or first.failure.cause is not Cause.BAD_INPUT:
        return first
    message = (
        f"none of the {len(outcomes)} sizes that were tried fits: give one with --input "
        f"NAME=SHAPE. At the first, {first.failure.message}"
    )
    return replace(first, failure=replace(first.failure, message=message))


def _fails(evaluate: Evaluate, failed: Failed) -> bool:
    return failed.call is not None and evaluate(failed.call).failure is not None
