"""The problem for a failure that shows only when the module runs."""

import contextlib
from dataclasses import replace
from functools import partial

from reducers.mlir import functions, schedule
from reducers.mlir.module import Module
from reducers.mlir.passes.inline import without_calls
from reducers.model import Answer
from triage.errors import TriageError
from triage.kinds.interface import FailureKind
from triage.kinds.sameness import Sought
from triage.kinds.table import kind_of
from triage.model.call import Build, Call, Reference, Verbatim
from triage.model.case import ToolCase
from triage.model.tolerance import Tolerance
from triage.projects.iree import find
from triage.projects.iree.calls import stated_tolerance
from triage.projects.iree.tools import OPTIMIZER
from triage.reduction.forms.ir import IrForm, generic_form
from triage.reduction.forms.recorded import with_recorded_inputs
from triage.reduction.guards import results, ub_guards
from triage.reduction.oracles.run_step import RunOracle
from triage.reduction.problem import Problem, Shortcuts, Trial, for_candidates
from triage.reduction.recording import record
from triage.references.table import evaluating
from triage.references.target import other_cpu_targets
from triage.reproduction.attempts import Occurrence
from triage.reproduction.flakiness import Flakiness, tries_for
from triage.runner import Runner
from triage.runtime import values
from triage.runtime.comparison import comparisons, difference
from triage.runtime.entry import find_entry
from triage.runtime.seeded_parameters import with_seeded_parameters

_NO_REFERENCE = (
    "Only unused parts were removed: no other target or release that was tried gives the expected "
    "values, so those of a part are unknown. Name one that does with --against."
)
_FIXED = "Only unused parts were removed: the function's values cannot be recorded and passed in."
RunProblem = Problem[Module, ToolCase]


def for_run_failure(seen: Occurrence[ToolCase], given: Call, made: Call) -> RunProblem:
    """`given` is the case's call, and `made` is that call with its function and its inputs."""
    kind, runner = kind_of(seen.failure), for_candidates(seen.runner, seen.outcome.seconds)
    call = with_seeded_parameters(given, runner.outline(seen.case))[0]
    call = replace(call, function=made.function, inputs=made.inputs)
    case = replace(seen.case, call=call)
    known = Flakiness(Sought(seen.failure)).probed(runner, case, seen.outcome.seconds)
    if not (module := generic_form(runner, case)):
        raise TriageError(
            f"{runner.toolchain.description} cannot print this IR in generic form.",
            f"Use a toolchain that has {OPTIMIZER}, or give your own --test.",
        )
    oracle = RunOracle(known.sought, call.expect if isinstance(call.expect, Verbatim) else None)
    shortcuts = Shortcuts(limits=kind.hasty_limits(runner.limits))
    fixed = Problem(
        module,
        schedule.KEEPING_RESULTS,
        runner,
        case,
        IrForm(),
        oracle,
        (),
        shortcuts,
        tries_for(known.rate),
    )
    is_compared = kind.is_in_results and not call.expect
    reference = call.reference if is_compared else _working_reference(runner, case, call, module)
    can_be_cut = reference is not None or not kind.is_in_results
    open_call = replace(call, expect=None, reference=reference)
    if can_be_cut and (problem := _with_recorded_values(fixed, open_call, kind)):
        return replace(problem, ops_before=module.op_count)
    if not fixed.accepts(module):
        raise TriageError(
            "It failed once, but not that way when run again.",
            "Check whether the program reads uninitialized data; or give your own --test.",
        )
    return replace(fixed, notes=(_FIXED if can_be_cut else _NO_REFERENCE,))


def _working_reference(
    runner: Runner, case: ToolCase, call: Call, module: Module
) -> Reference | None:
    """One that runs the original, and gives its expected values if it has any."""
    references = [call.reference] if call.reference else []
    if runner.toolchain.version != find.installed().version:
        references.append(Build(case.command, call.flags, find.installed().version))
    tolerance = runner.tolerance
    if isinstance(call.expect, Verbatim) and tolerance == Tolerance():
        tolerance = stated_tolerance(call.expect) or tolerance
    try:
        expected = values.arrays_of(call.expect.values if call.expect else ())
    except TriageError:  # The runtime reads more spellings than we do.
        return None
    for reference in (*references, *other_cpu_targets(case.command)):
        with evaluating(runner, case.program, module, reference) as evaluate:
            right = evaluate(call)
        if not right.failure and not difference(comparisons(right.outputs, expected, tolerance)):
            return reference
    return None


def _with_recorded_values(fixed: RunProblem, call: Call, kind: FailureKind) -> RunProblem | None:
    """A problem whose cuts take recorded values as inputs, if the whole program fails that way."""
    module, case = without_calls(fixed.start), replace(fixed.case, call=call)
    entry, given = find_entry(module, call.function), []
    with contextlib.suppress(TriageError):
        given = [array for array in values.arrays_of(call.inputs) if array is not None]
    if not entry or None in entry.arguments or len(given) != len(entry.arguments):
        return None
    recording = record(fixed.runner, case.command, call, module, entry, aim=kind.is_in_results)
    ids = (value.id for value in functions.arguments(entry.function))
    module = replace(module, data=dict(zip(ids, given, strict=True)) | recording.data)
    loops = kind.is_runaway and not call.reference
    is_fragile = partial(ub_guards.depends_on_its_values, loops=loops)
    guards = [ub_guards.well_defined(module, call.function, is_fragile)]
    guards += [] if kind.is_in_results else [results.REFERENCE_WORKS]
    guards += [results.keeps(recording.first_wrong)] if recording.first_wrong else []
    aimed = schedule.schedule(lambda _module, op: op is recording.first_wrong)
    problem = replace(
        fixed,
        start=module,
        schedule=ub_guards.guarded(aimed, is_fragile),
        case=case,
        form=IrForm(with_recorded_inputs),
        guards=tuple(guards),
    )
    trials = (problem.trial(module) for _ in range(problem.tries))
    if not (shown := next((outcome for answer, outcome in trials if answer is Answer.SAME), None)):
        return None
    original = Trial(module, case, case.program.parent, problem.runner, problem.shortcuts)
    met = (
        each for each in results.STANDARDS if kind.is_in_results and each.accepts(original, shown)
    )
    return replace(problem, guards=(*guards, *met))
