"""Makes the calls that a run step stands for: of each function, or of a check test's.

The wheels lack iree-check-module, so each test function is made to return the operands of its
checks, and we compare those by the rules of IREE's `runtime/src/iree/modules/check/module.cc`.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from reducers.mlir import functions
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.locations import places
from triage.core import outcome as outcomes
from triage.core.case import Call, Reference, Tolerance, ToolCase, Verbatim
from triage.core.outcome import CannotRun, Cause, Failed, Outcome, Passed, Stage
from triage.execution.frameworks.graphs import number_of
from triage.execution.judging import judged
from triage.execution.references.interface import Evaluate
from triage.execution.references.table import evaluating
from triage.execution.runtime import in_order
from triage.execution.runtime.comparison import Comparison, is_float
from triage.execution.runtime.compiled import Compiled, compiling
from triage.execution.runtime.entry import DYNAMIC_SIZES, find_entry, public_functions
from triage.execution.runtime.seeded_parameters import with_seeded_parameters
from triage.execution.runtime.values import Array, ValueType, element_of
from triage.execution.timing import timed
from triage.projects.iree.calls import for_the_runtime
from triage.projects.iree.tools import BENCHMARKER, CHECKER, RUNTIME
from triage.system import process
from triage.system.progress import counted

_BOUNDS = {"rtol": "0.0", "atol": "1.0e-4"}
_SKIPPED = re.compile(r"^__|\$")
_FAILED_TEST = re.compile(r"^\[  FAILED  \] \w+\.(\S+)", re.MULTILINE)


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
        public = [op for op in public if not op.arguments] or public
    names = [op.symbol for op in public]
    call = replace(call, function=names[0]) if len(names) == 1 and not call.function else call
    is_open = call.function is None and len(names) > 1
    is_for_one = bool(call.inputs or call.expect)
    outcomes: list[Outcome] = []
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
            outcomes.append(outcome)
    first = next((each for each in outcomes if each.failure), outcomes[0])
    if not isinstance(first, Passed):
        return first
    omitted = call.omitted
    if is_open and is_for_one:
        omitted += ("Only one of several functions was run: name it with --function.",)
    return replace(first, notes=sum((each.notes for each in outcomes), ()), omitted=omitted)


def _with_each_input_set(module: Compiled, call: Call, evaluate: Evaluate | None) -> Outcome:
    entry, outline = module.entry(call.function), module.outline
    is_chosen = call.inputs in call.input_sets[:1] and len(call.input_sets) > 1 and not call.expect
    is_given = call.inputs and not is_chosen
    if is_given or not (entry and entry.arguments and outline) or None in entry.arguments:
        return judged(module, call, evaluate)
    sets = call.input_sets if is_chosen else entry.seeded_sets(outline)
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
        made = outcome.call
        if isinstance(outcome, Failed) and not (evaluate and made and evaluate(made).failure):
            return outcome
        unfit.append(outcome)
    if not passed:
        return _without_a_fit(unfit[0], len(unfit)) if entry.is_dynamic else unfit[0]
    note = f"{entry.function.symbol} was called with inputs of {' and '.join(dict(passed))}."
    return replace(passed[0][1], notes=(note, *passed[0][1].notes))


def _without_a_fit(first: Outcome, tried: int) -> Outcome:
    """If the reference refused every size, the fault is in our choice."""
    if not isinstance(first, CannotRun) or first.failure.cause is not Cause.BAD_INPUT:
        return first
    why = f"none of the {tried} sizes that were tried fits: give one with --input NAME=SHAPE"
    message = f"{why}. At the first, {first.failure.message}"
    return replace(first, failure=replace(first.failure, message=message))


@dataclass(frozen=True)
class Check:
    """A check op with the values that it looks at, and any op that has to make one of them."""

    op: Op
    values: tuple[Value, ...]
    constant: Op | None = None

    @property
    def tolerance(self) -> Tolerance:
        if "almost" not in self.op.name:
            return Tolerance(0, 0)
        return Tolerance(*(number_of(self.op.get(key) or usual) for key, usual in _BOUNDS.items()))

    def expected(self, arrays: Sequence[Array]) -> Array:
        """What the first of its values should be."""
        if len(arrays) == 2:
            return arrays[1]
        is_false = self.op.name.endswith("_false")
        return np.where(arrays[0] != 0, arrays[0], True) * (not is_false)

    def complaint(self, actual: Array, expected: Array) -> str | None:
        """How the values differ, if the check fails."""
        compared = Comparison(0, actual, expected, self.tolerance)
        wrong = compared.wrong()
        if compared.are_alike and is_float(actual) and "almost" not in self.op.name:
            bits = f"V{actual.dtype.itemsize}"  # Even 0 and -0 differ.
            wrong = np.asarray(actual.view(bits) != expected.view(bits))
        return compared.describe(wrong).replace("result 0", "its operand") if wrong.any() else None


def has_checks(module: Module | None) -> bool:
    return module is not None and any(map(_is_check, module.root.walk()))


def run_checks(module: Compiled, call: Call) -> Outcome:
    """Runs every test function. The first check that fails is the failure."""
    is_here = call.launcher.path or module.runner.toolchain.launcher(CHECKER)
    if call.launcher.name != CHECKER or not is_here:
        return _by_returning(module, for_the_runtime(call))
    outcome = module.run(call)
    if not outcome.failure or not (failed := _FAILED_TEST.search(outcome.log)):
        return outcome
    ours = _by_returning(module, replace(for_the_runtime(call), function=failed[1]))
    theirs = Failed(
        outcomes.wrong_result(f"{CHECKER} fails @{failed[1]}"), ran=True, log=outcome.log
    )
    return ours if isinstance(ours, Failed) else theirs


def _by_returning(module: Compiled, call: Call) -> Outcome:
    runner, folder = module.runner, process.lasting_scratch()
    if not (whole := runner.read(module.program, module.command, folder / "tree")):
        return Passed(omitted=(f"{CHECKER} is not here, and the test cannot be printed.",))
    ids = functions.fresh_ids(whole)
    tests = [op for op in public_functions(whole) if not _SKIPPED.search(op.symbol or "")]
    refused = (op for op in tests if op.arguments or op.returned)
    if op := next(refused, None):
        message = f"{CHECKER} refuses a test with arguments or results, such as @{op.symbol}"
        return outcomes.cannot_run(Stage.RUN, Cause.BAD_INPUT, message)
    chosen = {op: list(_checks(op, ids)) for op in tests if call.function in (None, op.symbol)}
    returning = _returning(whole, chosen)
    returning.write(program := folder / "returning.mlir")
    with compiling(runner, program, module.command, returning) as results:
        for function, checks in chosen.items():
            own = replace(call, function=function.symbol, reference=None)
            if isinstance(seen := results(own), Failed):
                return replace(seen, plain=_alone(module, whole, function, checks, own))
            if seen.failure:
                return seen
            outputs = iter(seen.outputs)
            for check in checks:
                arrays = [next(outputs) for _ in check.values]
                if complaint := check.complaint(arrays[0], expected := check.expected(arrays)):
                    stated = replace(own, expect=_stated(check, expected), reference=call.reference)
                    first = replace(check, values=check.values[:1], constant=None)
                    where = "".join(f" at line {place[1]}" for place in places(whole, check.op)[:1])
                    message = f"{check.op.name}{where} fails in @{function.symbol}: {complaint}"
                    plain = _alone(module, whole, function, [first], stated)
                    return Failed(outcomes.wrong_result(message), plain=plain, ran=True, call=own)
    return _passed(whole, tests, chosen, call)


def _passed(whole: Module, tests: list[Op], chosen: dict[Op, list[Check]], call: Call) -> Passed:
    done = sum(map(len, chosen.values()))
    others = (op for function in tests if function not in chosen for op in function.walk())
    left = sum(map(_is_check, whole.root.walk())) - sum(map(_is_check, others)) - done
    omitted = [f"Without {CHECKER}, {counted(left, 'check')} could not be made."] * bool(left)
    omitted += [] if chosen else ["The module has no function that is a test."]
    note = f"{counted(done, 'check')} in {counted(len(chosen), 'function')} held, by {RUNTIME}."
    return Passed(True, (*call.omitted, *omitted), ran=True, notes=(note,))


def _is_check(op: Op) -> bool:
    return op.name.startswith("check.expect_")


def _checks(function: Op, ids: Iterator[int]) -> Iterator[Check]:
    """Those whose operands can be returned: in the one block that returns, of a type we read."""
    ends = function.returns
    last = (op for block in function.blocks if [*block.ops[-1:]] == ends for op in block.ops)
    for op in filter(_is_check, last):
        values = tuple(value for value in op.operands if value.type != "!hal.device")
        if not ValueType.of(values[0].type):
            continue
        if given := op.get("value"):
            result = Value(next(ids), values[0].type)
            constant = Op("arith.constant", (), (result,), attributes={"value": given})
            yield Check(op, (*values, result), constant)
        else:
            yield Check(op, values)


def _returning(whole: Module, chosen: dict[Op, list[Check]]) -> Module:
    """The program with each of these functions returning what its checks look at."""

    def changed(function: Op, checks: list[Check]) -> Op:
        if not checks:
            return function
        end, values = function.returns[0], [v for each in checks for v in each.values]
        made = [each.constant for each in checks if each.constant]
        edits: dict[Op, list[Op]] = {op: [] for op in function.children() if _is_check(op)}
        edits[end] = [*made, replace(end, operands=tuple(values))]
        return functions.with_body(function, function.replacing(edits).regions[0])

    edits = {function: [changed(function, checks)] for function, checks in chosen.items()}
    return whole.with_root(whole.root.replacing(edits))


def _stated(check: Check, expected: Array) -> Verbatim:
    """What the check expects, as the runtime's flags say it."""
    element, bounds = element_of(expected.dtype), check.tolerance
    declared = ValueType.of(check.values[0].type) or ValueType(element, ())
    type_ = replace(declared, element=element) if is_float(expected) else declared
    flags = (f"--expected_{element}_threshold={bounds.atol:g}", f"--expected_rtol={bounds.rtol:g}")
    has_threshold = element in ("f16", "f32", "f64")
    return Verbatim((type_.holding(expected),), flags[: 1 + bool(bounds.rtol)] * has_threshold)


def _alone(
    module: Compiled, whole: Module, function: Op, checks: list[Check], call: Call
) -> ToolCase:
    """One test function as an ordinary case."""
    others = [op for op in public_functions(whole) if op.symbol not in whole.root.references]
    root = whole.root.replacing({op: [] for op in others if op is not function})
    kept = next(op for op in root.children() if op.symbol == function.symbol)
    program = process.lasting_scratch() / module.program.with_suffix(".mlir").name
    _returning(whole.with_root(root), {kept: checks}).write(program)
    return ToolCase(program, module.command, call)
