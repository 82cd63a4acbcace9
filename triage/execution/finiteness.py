"""Judges a call by whether its results are finite."""

import numpy as np

from triage.core.call import Call
from triage.core.kinds.wrong_result import wrong_result
from triage.core.outcome import Failed, Outcome, Passed
from triage.execution.references.interface import Evaluate
from triage.execution.runtime import values
from triage.execution.runtime.comparison import is_finite, widened
from triage.execution.runtime.compiled import Compiled
from triage.execution.runtime.values import Array
from triage.system.progress import counted

_IN_THE_INPUTS = "An input has a NaN or an infinity already."
_IN_THE_REFERENCE = (
    "The reference has a NaN or an infinity too, so it comes from the model and its inputs."
)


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
