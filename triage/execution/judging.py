"""Judges the results of one call: by the runtime's check, by accuracy, or by being finite."""

import contextlib
import math
import re
from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from triage.core.case import Build, Call, Datum, Finite, Framework, Tolerance, Verbatim
from triage.core.kinds.table import is_wrong_result
from triage.core.outcome import Cause, Failed, Outcome, Passed, Stage, cannot_run, wrong_result
from triage.execution import poison
from triage.execution.accuracy import Judge, Judgement
from triage.execution.references.interface import Evaluate
from triage.execution.runtime import comparison, values
from triage.execution.runtime.comparison import Comparison, comparisons, difference, is_finite
from triage.execution.runtime.compiled import Compiled
from triage.execution.runtime.values import Array, ValueType
from triage.projects.flag_roles import files_read
from triage.projects.iree import calls
from triage.projects.iree.tools import RUNTIME
from triage.system.errors import TriageError
from triage.system.progress import counted

_IN_THE_INPUTS = "An input has a NaN or an infinity already."
_IN_THE_REFERENCE = (
    "The reference has a NaN or an infinity too, so it comes from the model and its inputs."
)
_MOST_SUMMARIZED = 4
_RETYPES = re.compile(r"--iree-[\w-]*(?:demote|promote)-")
_RANDOM = "The reference gives other results each time, so the model draws random numbers"
# The runtime says so of every scalar result, equal or not.
_CANNOT_COMPARE = re.compile(r"variant types mismatch; expected (\w+) but got \1$")


def _wrong(seen: Outcome, message: str, doubts: tuple[str, ...] = ()) -> Failed:
    """The run that was `seen`, as a wrong result."""
    facts = {each.name: getattr(seen, each.name) for each in fields(Passed) if each.kw_only}
    return replace(Failed(wrong_result(message), doubts, **facts), log="")


def _by_being_finite(module: Compiled, call: Call, evaluate: Evaluate | None) -> Outcome:
    """`evaluate` may give a reference's results, to set beside a failure."""
    if not isinstance(seen := module.results(call), Passed):
        return seen
    if is_finite(seen.outputs):
        note = f"No NaN or infinity is in {counted(len(seen.outputs), 'result')}."
        omitted = () if seen.outputs else ("The function gives no result to look at.",)
        return replace(seen, omitted=omitted, notes=(note,))
    right = evaluate(call).outputs if evaluate else ()
    if right and is_finite(right):
        seen = replace(seen, expected=right, notes=("The reference's results are finite.",))
    doubts = () if is_finite(right) else (_IN_THE_REFERENCE,)
    doubts = doubts if is_finite(values.arrays_of(call.inputs)) else (_IN_THE_INPUTS,)
    index = next(at for at, array in enumerate(seen.outputs) if not is_finite([array]))
    return _wrong(seen, f"result {index} has {what_is_not_finite(seen.outputs[index])}", doubts)


def what_is_not_finite(array: Array) -> str:
    """Such as `3 NaN and 1 infinite of 8 elements`."""
    wide = comparison.widened(array)
    counts = {"NaN": np.isnan(wide).sum(), "infinite": np.isinf(wide).sum()}
    found = " and ".join(f"{count} {word}" for word, count in counts.items() if count)
    return f"{found} of {counted(array.size, 'element')}"


def judged(module: Compiled, call: Call, evaluate: Evaluate | None) -> Outcome:
    """Makes the call. `evaluate` gives the right results of a call that expects none."""
    if isinstance(call.expect, Verbatim) and module.runner.tolerance == Tolerance():
        if calls.can_compare(call.expect, module.runner.toolchain):
            return _by_the_runtime(module, call, call.expect)
        stated = calls.stated_tolerance(call.expect) or calls.RUNTIME_TOLERANCE
        module = replace(module, runner=replace(module.runner, tolerance=stated))
    if not call.expect and isinstance(call.reference, Finite):
        return _by_being_finite(module, call, evaluate)
    if not call.expect:  # With no reference it prints the results, which can fail too.
        return _by_the_reference(module, call, evaluate) if evaluate else module.run(call)
    if not isinstance(seen := module.results(call), Passed):
        return seen
    expected = values.arrays_of(call.expect.values)
    if isinstance(call.expect, Verbatim) and len(expected) != len(seen.outputs):
        return module.run(call)  # It says what is amiss.
    return _by_accuracy(module, replace(seen, expected=tuple(expected)), call, evaluate)


def _by_the_reference(module: Compiled, call: Call, evaluate: Evaluate) -> Outcome:
    evaluate = _converting(module, call, evaluate)
    # Inputs that a model's own framework rejects are no test of IREE, even if they crash it.
    right = evaluate(call) if isinstance(call.reference, Framework) else None
    seen = Passed() if right and right.failure else module.results(call)
    if not isinstance(seen, Passed):
        return seen
    if failure := (right := right or evaluate(call)).failure:
        message = f"the reference does not work: {failure.message or failure.kind}"
        return cannot_run(Stage.RUN, failure.cause or Cause.BAD_INPUT, message)
    outcome = _by_accuracy(module, replace(seen, expected=right.outputs), call, evaluate)
    differs = outcome.failure or difference(comparisons(seen.outputs, right.outputs, Tolerance()))
    if differs and isinstance(call.reference, Framework):
        again = comparisons(evaluate(call).outputs, right.outputs, module.runner.tolerance)
        if difference(again):
            return cannot_run(Stage.RUN, Cause.UNDEFINED, _RANDOM)
    return replace(outcome, notes=(*outcome.notes, *right.notes))


def _converting(module: Compiled, call: Call, evaluate: Evaluate) -> Evaluate:
    """Where the two builds take other types, inputs go as tensors, which each converts."""
    other = call.reference.compile.flags if isinstance(call.reference, Build) else None
    if other is None or not any(map(_RETYPES.match, {*other} ^ {*module.command.flags})):
        return evaluate

    return lambda each: evaluate(
        replace(each, inputs=tuple(map(values.tensor_of, values.known_arrays(each.inputs))))
    )


def _by_the_runtime(module: Compiled, call: Call, stated: Verbatim) -> Outcome:
    for path in (path for path in files_read(calls.command_of(call)) if path.suffix == ".npy"):
        values.parse(f"@{path}")  # The runtime's own complaint would not name the file.
    outcome = module.run(call)
    failure = outcome.failure
    if failure and not is_wrong_result(failure):
        return outcome
    bounds = " ".join(stated.flags) or "its default thresholds"
    notes = (f"{RUNTIME} compared {counted(len(stated.values), 'result')}, with {bounds}.",)
    passed = Passed(True, seconds=outcome.seconds, ran=True, call=outcome.call, notes=notes)
    if not failure and not calls.lets_nan_match(module.runner.toolchain):
        return passed
    seen, compared = module.results(call), []
    with contextlib.suppress(TriageError):  # The runtime reads more spellings than we do.
        tolerance = calls.stated_tolerance(stated) or calls.RUNTIME_TOLERANCE
        compared = comparisons(seen.outputs, values.arrays_of(stated.values), tolerance)
    complaints = re.findall(r"^\[FAILED\] (.*)", outcome.log, re.MULTILINE)
    if not failure:
        compared = [each for each in compared if each.are_alike and _has_stray_nan(each)]
    elif compared and all(map(_CANNOT_COMPARE.search, complaints)):
        compared, failure = [each for each in compared if not each.actual.ndim], None
    if not (message := difference(compared)) and not failure:
        return passed
    expected = tuple(each.expected for each in compared)
    shown = replace(passed, outputs=seen.outputs, expected=expected)
    message = message or (failure.message if failure else "")
    return _wrong(shown, message, poison.doubts(module, call, compared))


def _has_stray_nan(compared: Comparison) -> bool:
    actual, expected = (
        np.isnan(comparison.widened(a)) for a in (compared.actual, compared.expected)
    )
    return bool((actual.ravel() != expected.ravel()).any())


def _by_accuracy(module: Compiled, seen: Passed, call: Call, evaluate: Evaluate | None) -> Outcome:
    tolerance, made = module.runner.tolerance, seen.call or call
    if tolerance == Tolerance():
        asked = replace(call, function=made.function, inputs=made.inputs)
        judge = Judge(module.outline, module.command, asked, evaluate or module.results)
        judgement = judge(seen.outputs, seen.expected)
    else:  # Bounds that the user chose are the whole standard.
        judgement = Judgement(comparisons(seen.outputs, seen.expected, tolerance))
    compared = judgement.compared
    if not any(each.actual.size or each.expected.size for each in compared):
        return cannot_run(Stage.RUN, Cause.BAD_INPUT, "the function gives no result to compare")
    summary = "; ".join(each.summary() for each in compared[:_MOST_SUMMARIZED])
    allowed = {each.index: each.measured for each in compared}
    seen = replace(seen, call=made, allowed=tuple(map(allowed.get, range(len(seen.outputs)))))
    seen = replace(seen, notes=(f"Compared {summary}.", *judgement.notes[:_MOST_SUMMARIZED]))
    if not (message := difference(compared)):
        return replace(seen, compared=True)
    if why := judgement.undefined or "".join(poison.doubts(module, call, compared)):
        return cannot_run(Stage.RUN, Cause.UNDEFINED, why.rstrip("."))
    return _wrong(replace(seen, call=_stating(module, made, compared)), message)


def _stating(module: Compiled, call: Call, compared: Sequence[Comparison]) -> Call:
    """The call with the flags that let the runtime alone see what we saw, if it has such."""
    types = module.printed_types(call)
    if len(types) <= compared[-1].index or not all(ValueType.of(t.element) for t in types):
        return call
    expected: list[Datum] = [calls.IGNORED] * len(types)
    bounds: dict[str, float] = {}
    for each in compared:
        type_ = types[each.index]
        expected[each.index] = type_.holding(each.expected)
        if not type_.is_integer:
            bounds[type_.element] = min(each.threshold(), bounds.get(type_.element, math.inf))
    flags = calls.threshold_flags(bounds, module.runner.tolerance.rtol, module.runner.toolchain)
    return replace(call, expect=Verbatim(tuple(expected), flags))
