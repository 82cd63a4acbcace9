"""What a reduction has learned of the user's model, for the record of its case."""

from dataclasses import replace
from typing import Any

import numpy as np

from reducers.mlir.module import Module
from reducers.model import Program
from triage.folder.record import Difference, Record
from triage.model.outcome import Outcome
from triage.model.tolerance import Tolerance
from triage.pinpoint.model_ops import computing_ops, model_ops
from triage.reduction.oracles.run_step import RunOracle
from triage.reduction.problem import Problem
from triage.runtime.comparison import comparisons

_MOST_DIFFERENCES = 8


def with_model_facts(
    record: Record, problem: Problem[Any, Any], best: Program, outcome: Outcome
) -> Record:
    """The record with the model's own names for the ops of `best`, and its wrong elements."""
    blame = replace(
        record.blame,
        model_ops=model_ops(best, computing_ops(best)) if isinstance(best, Module) else (),
        first_wrong=problem.oracle.first_wrong if isinstance(problem.oracle, RunOracle) else None,
    )
    return replace(record, blame=blame, differences=_differences(outcome, record.tolerance))


def _differences(outcome: Outcome, tolerance: Tolerance) -> tuple[Difference, ...]:
    for each in comparisons(outcome.outputs, outcome.expected, tolerance):
        if each.are_alike and (wrong := each.wrong()).any():
            worst = np.argsort(np.where(wrong, -each.errors, 1), axis=None, kind="stable")
            return tuple(
                Difference(
                    f"result {each.index} {list(map(int, np.unravel_index(at, wrong.shape)))}",
                    str(each.actual.flat[at]),
                    str(each.expected.flat[at]),
                )
                for at in sorted(worst[: min(wrong.sum(), _MOST_DIFFERENCES)])
            )
    return ()
