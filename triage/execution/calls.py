"""Makes the calls that a run step stands for: of each function, with each set of seeded inputs."""

from contextlib import ExitStack
from dataclasses import replace

from reducers.mlir import functions
from triage.core.call import Call, Reference
from triage.core.case import ToolCase
from triage.core.outcome import CannotRun, Failed, Outcome, Passed
from triage.execution.judging import judged
from triage.execution.references.interface import Evaluate
from triage.execution.references.table import evaluating
from triage.execution.runtime import in_order
from triage.execution.runtime.compiled import Compiled
from triage.execution.runtime.entry import find_entry, public_functions, seeded_inputs
from triage.execution.runtime.seeded_parameters import with_seeded_parameters
from triage.execution.runtime.values import ValueType, type_of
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
            outcome = _with_each_seed(module, replace(call, function=name), evaluate)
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


def _with_each_seed(module: Compiled, call: Call, evaluate: Evaluate | None) -> Outcome:
    entry = module.entry(call.function)
    if call.inputs or not (entry and entry.arguments and module.outline) or None in entry.arguments:
        return judged(module, call, evaluate)
    types = [type_ for type_ in entry.arguments if type_]
    passed: dict[str, Outcome] = {}
    outcomes: list[Outcome] = []
    for seed in range(entry.seeds if evaluate else 1):
        arrays = seeded_inputs(module.outline, types, seed)
        inputs = tuple(map(ValueType.holding, types, arrays))
        outcomes.append(outcome := judged(module, replace(call, inputs=inputs), evaluate))
        shapes = f"({', '.join(map(type_of, arrays))})"
        if isinstance(outcome, Passed):
            passed[shapes] = outcome
        # A program need not take every size, and then its reference fails too.
        elif isinstance(outcome, Failed) and not (seed and evaluate and _fails(evaluate, outcome)):
            note = f"The inputs were seeded, as {shapes}: check that the program takes such."
            return replace(outcome, notes=(*outcome.notes, note)) if entry.is_dynamic else outcome
    if not passed:
        return outcomes[0]
    last = list(passed.values())[-1]
    note = f"{entry.function.symbol} was called with seeded inputs of {' and '.join(passed)}."
    return replace(last, notes=(note, *last.notes))


def _fails(evaluate: Evaluate, failed: Failed) -> bool:
    return failed.call is not None and evaluate(failed.call).failure is not None
