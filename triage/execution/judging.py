"""Judges the results of one call: by the runtime's check, by accuracy, or by being finite."""

import contextlib
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from triage.core.case import Build, Call, Datum, Finite, Framework, Tolerance, Verbatim
from triage.core.kinds.not_started import cannot_run
from triage.core.kinds.table import kind_of
from triage.core.kinds.wrong_result import wrong_result
from triage.core.outcome import Cause, Failed, Outcome, Passed, Stage
from triage.execution import poison
from triage.execution.accuracy import Judge, Judgement
from triage.execution.references.interface import Evaluate
from triage.execution.runtime import values
from triage.execution.runtime.comparison import (
    Comparison,
    comparisons,
    difference,
    is_finite,
    widened,
)
from triage.execution.runtime.compiled import Compiled
from triage.execution.runtime.values import Array, ValueType
from triage.projects.flag_roles import files_read
from triage.projects.iree.calls import (
    IGNORED,
    RUNTIME_TOLERANCE,
    can_compare,
    command_of,
    lets_nan_match,
    stated_tolerance,
    threshold_flags,
)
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


def judged_finite(module: Compiled, call: Call, evaluate: Evaluate | None) -> Outcome:
    """Makes the call. `evaluate` may give a reference's results, to set beside a failure."""
    if (seen := module.results(call)).failure:
        return seen
    if is_finite(seen.outputs):
        note = f"No NaN or infinity is in {counted(len(seen.outputs), 'result')}."
        omitted = () if seen.outputs else ("The function gives no result to look at.",)
        return Passed(
            omitted=omitted, seconds=seen.seconds, ran=True, call=seen.call, notes=(note,)
        )
    right = evaluate(call).outputs if evaluate else ()
    doubts = () if is_finite(values.arrays_of(call.inputs)) else (_IN_THE_INPUTS,)
    index = next(at for at, array in enumerate(seen.outputs) if not is_finite([array]))
    return Failed(
        wrong_result(f"result {index} has {what_is_not_finite(seen.outputs[index])}"),
        doubts or (() if is_finite(right) else (_IN_THE_REFERENCE,)),
        seconds=seen.seconds,
        ran=True,
        call=seen.call,
        outputs=seen.outputs,
        expected=right if is_finite(right) else (),
        notes=("The reference's results are finite.",) if right and is_finite(right) else (),
    )


def what_is_not_finite(array: Array) -> str:
    """Such as `3 NaN and 1 infinite of 8 elements`."""
    wide = widened(array)
    counts = {"NaN": np.isnan(wide).sum(), "infinite": np.isinf(wide).sum()}
    found = " and ".join(f"{count} {word}" for word, count in counts.items() if count)
    return f"{found} of {counted(array.size, 'element')}"


def judged(module: Compiled, call: Call, evaluate: Evaluate | None) -> Outcome:
    """Makes the call. `evaluate` gives the right results of a call that expects none."""
    if isinstance(call.expect, Verbatim) and module.runner.tolerance == Tolerance():
        if can_compare(call.expect, module.runner.toolchain):
            return _by_the_runtime(module, call, call.expect)
        stated = stated_tolerance(call.expect) or RUNTIME_TOLERANCE
        module = replace(module, runner=replace(module.runner, tolerance=stated))
    if not call.expect and isinstance(call.reference, Finite):
        return judged_finite(module, call, evaluate)
    if not call.expect and not evaluate:
        return module.run(call)  # It prints the results, which can fail too.
    if evaluate and not call.expect:
        return _by_the_reference(module, call, _converting(module, call, evaluate))
    if (seen := module.results(call)).failure:
        return seen
    expected = values.arrays_of(call.expect.values if call.expect else ())
    if isinstance(call.expect, Verbatim) and len(expected) != len(seen.outputs):
        return module.run(call)  # It says what is amiss.
    return _by_accuracy(module, replace(seen, expected=tuple(expected)), call, evaluate)


def _by_the_reference(module: Compiled, call: Call, evaluate: Evaluate) -> Outcome:
    # Inputs that a model's own framework rejects are no test of IREE, even if they crash it.
    right = evaluate(call) if isinstance(call.reference, Framework) else None
    if not (right and right.failure) and (seen := module.results(call)).failure:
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
    for path in (path for path in files_read(command_of(call)) if path.suffix == ".npy"):
        values.parse(f"@{path}")  # The runtime's own complaint would not name the file.
    outcome = module.run(call)
    failure = outcome.failure
    if failure and not kind_of(failure).is_in_results:
        return outcome
    bounds = " ".join(stated.flags) or "its default thresholds"
    notes = (f"{RUNTIME} compared {counted(len(stated.values), 'result')}, with {bounds}.",)
    passed = Passed(True, seconds=outcome.seconds, ran=True, call=outcome.call, notes=notes)
    if not failure and not lets_nan_match(module.runner.toolchain):
        return passed
    seen, compared = module.results(call), []
    with contextlib.suppress(TriageError):  # The runtime reads more spellings than we do.
        tolerance = stated_tolerance(stated) or RUNTIME_TOLERANCE
        compared = comparisons(seen.outputs, values.arrays_of(stated.values), tolerance)
    complaints = re.findall(r"^\[FAILED\] (.*)", outcome.log, re.MULTILINE)
    if not failure:
        compared = [each for each in compared if each.are_alike and _has_stray_nan(each)]
    elif compared and all(map(_CANNOT_COMPARE.search, complaints)):
        compared, failure = [each for each in compared if not each.actual.ndim], None
    if not (message := difference(compared)) and not failure:
        return passed
    wrong = [each.wrong() for each in compared]
    return Failed(
        wrong_result(message or (failure.message if failure else "")),
        poison.doubts(module, call, compared, wrong),
        seconds=outcome.seconds,
        ran=True,
        call=outcome.call,
        outputs=seen.outputs,
        expected=tuple(each.expected for each in compared),
        notes=notes,
    )


def _has_stray_nan(compared: Comparison) -> bool:
    actual, expected = (np.isnan(widened(a)).ravel() for a in (compared.actual, compared.expected))
    return bool((actual != expected).any())


def _by_accuracy(module: Compiled, seen: Outcome, call: Call, evaluate: Evaluate | None) -> Outcome:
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
    facts: dict[str, Any] = {
        **{name: getattr(seen, name) for name in ("seconds", "ran", "outputs", "expected")},
        "allowed": tuple(map(allowed.get, range(len(seen.outputs)))),
        "notes": (f"Compared {summary}.", *judgement.notes[:_MOST_SUMMARIZED]),
    }
    wrong = [each.wrong() for each in compared]
    if not any(map(np.any, wrong)):
        return Passed(True, call=made, **facts)
    if why := judgement.undefined or next(iter(poison.doubts(module, call, compared, wrong)), None):
        return cannot_run(Stage.RUN, Cause.UNDEFINED, why.rstrip("."))
    first = next(at for at, mask in enumerate(wrong) if mask.any())
    failure = wrong_result(compared[first].describe(wrong[first]))
    return Failed(failure, call=_stating(module, made, compared), **facts)


def _stating(module: Compiled, call: Call, compared: Sequence[Comparison]) -> Call:
    """The call with the flags that let the runtime alone see what we saw, if it has such."""
    types = module.printed_types(call)
    if len(types) <= compared[-1].index or not all(ValueType.of(t.element) for t in types):
        return call
    expected: list[Datum] = [IGNORED] * len(types)
    bounds: dict[str, float] = {}
    for each in compared:
        type_ = types[each.index]
        expected[each.index] = type_.holding(each.expected)
        if not type_.is_integer:
            bounds[type_.element] = min(each.threshold(), bounds.get(type_.element, math.inf))
    flags = threshold_flags(bounds, module.runner.tolerance.rtol, module.runner.toolchain)
    return replace(call, expect=Verbatim(tuple(expected), flags))
