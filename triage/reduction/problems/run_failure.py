"""The problem for a failure that shows only when the module runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from reducers.mlir import schedule
from reducers.mlir.ir import Module
from reducers.mlir.passes import inline, ranks, sizes
from reducers.model import Answer, Schedule
from triage.core import case as cases
from triage.core.case import Build, Call, Finite, Framework, Reference, Tensor, ToolCase, Verbatim
from triage.core.kinds.table import Sought, is_at_a_limit, is_crash, is_wrong_result, kind_of
from triage.core.outcome import Failure
from triage.execution.frameworks.table import FRAMEWORKS, framework_of
from triage.execution.frameworks.worker import Worker
from triage.execution.references.builds import other_cpu_targets
from triage.execution.references.table import evaluating
from triage.execution.runtime import values
from triage.execution.runtime.comparison import comparisons, difference
from triage.execution.runtime.entry import find_entry
from triage.execution.runtime.seeded_parameters import with_seeded_parameters
from triage.projects import mlir_driver
from triage.projects.table import project_of
from triage.reduction import forms, guards
from triage.reduction.first_wrong import wrong_values
from triage.reduction.first_wrong.parts import Beginning, Parts
from triage.reduction.oracles import RunOracle, tolerance_for
from triage.reduction.problem import Problem, Shortcuts, Trial, for_candidates
from triage.reduction.recording import given_values, record, with_recorded_inputs
from triage.reproduction.attempts import Occurrence
from triage.reproduction.flakiness import Flakiness, tries_for
from triage.system.errors import TriageError

_NO_REFERENCE = (
    "Only unused parts were removed: no other target or release that was tried gives the expected "
    "values, so those of a part are unknown. Name one that does with --against."
)
_FIXED = "Only unused parts were removed: the function's values cannot be recorded and passed in."
_SHAPES = (sizes.ALL_SIZES, sizes.SIZES, ranks.RANKS)
RunProblem = Problem[Module, ToolCase]


def for_run_failure(seen: Occurrence[ToolCase], given: Call, made: Call) -> RunProblem:
    """`given` is the case's call, and `made` is that call with its function and its inputs."""
    failure, runner = seen.failure, for_candidates(seen.runner, seen.outcome.seconds)
    call = with_seeded_parameters(given, runner.outline(seen.case))[0]
    call = replace(call, function=made.function, inputs=made.inputs)
    case = replace(seen.case, call=call)
    known = Flakiness(Sought(seen.failure)).probed(runner, case, seen.outcome.seconds)
    if not (module := forms.generic_form(runner, case)):
        tool = case.command.tool
        raise TriageError(
            f"{runner.toolchain.description} cannot print this IR in generic form.",
            f"Use a toolchain that has {project_of(tool).printer(tool)}, or give your own --test.",
        )
    oracle = RunOracle(known.sought, call.expect if isinstance(call.expect, Verbatim) else None)
    shortcuts = Shortcuts(limits=kind_of(failure).early_limits(runner.limits))
    fixed = Problem(module, schedule.KEEPING_RESULTS, runner, case, forms.IrForm(), oracle)
    fixed = replace(fixed, shortcuts=shortcuts, tries=tries_for(known.rate))
    is_wrong = is_wrong_result(failure)
    if is_wrong and isinstance(call.reference, Framework) and call.reference.model:
        # The user's own file gave these. Whatever is to judge the parts must give them too.
        tensors = (Tensor(each, "") for each in seen.outcome.expected if each is not None)
        call = replace(call, expect=call.expect or cases.Approximate(tuple(tensors)))
        fixed = replace(fixed, case=replace(case, call=call))
    reference = call.reference if is_wrong and not call.expect else _working_reference(fixed, call)
    can_be_cut = reference is not None or not is_wrong
    open_call = replace(call, expect=None, reference=reference)
    if can_be_cut and (problem := _with_recorded_values(fixed, open_call, failure)):
        return replace(problem, ops_before=module.op_count)
    if not fixed.accepts(module):
        raise TriageError(
            "It failed once, but not that way when run again.",
            "Check whether the program reads uninitialized data; or give your own --test.",
        )
    return replace(fixed, notes=(_FIXED if can_be_cut else _NO_REFERENCE,))


def _working_reference(problem: RunProblem, call: Call) -> Reference | None:
    """One that runs the original, and gives its expected values if it has any."""
    runner, case, module = problem.runner, problem.case, problem.start
    named = call.reference.beside if isinstance(call.reference, Finite) else call.reference
    references: list[Reference] = [named] if isinstance(named, Build) else []
    # Two of IREE's backends can be wrong alike. A framework runs the IR here, not the user's file.
    framework = framework_of(module) if call.expect or isinstance(named, Framework) else None
    if framework and Worker(framework, runner).is_installed():
        references.append(Framework(framework.name))
    tool = case.command.tool
    if runner.toolchain.version != (own := project_of(tool).installed(tool).version):
        references.append(Build(case.command, call.flags, own))
    tolerance = tolerance_for(runner, tool, call.expect)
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


def _with_recorded_values(fixed: RunProblem, call: Call, failure: Failure) -> RunProblem | None:
    """A problem whose cuts take recorded values as inputs, if the whole program fails that way."""
    module, case = inline.without_calls(fixed.start), replace(fixed.case, call=call)
    entry, given = find_entry(module, call.function), values.known_arrays(call.inputs)
    if not entry or None in entry.arguments or len(given) != len(entry.arguments):
        return None
    is_wrong = is_wrong_result(failure)
    recording = record(fixed.runner, case.command, call, module, entry, both=is_wrong)
    is_finite = is_wrong and isinstance(call.reference, Finite)
    data = given_values(entry, given) | (recording.seen if is_finite else recording.right)
    module, is_fragile = replace(module, data=data), _fragility(call, failure)
    single = fixed.runner.toolchain.known(case.command.tool, mlir_driver.SINGLE_THREADED)
    # A flaky failure may come of the compiler's threads, so it keeps them.
    shortcuts = Shortcuts(single * (fixed.tries == 1), fixed.shortcuts.limits, skips_poison=True)
    form = forms.IrForm(with_recorded_inputs)
    problem = replace(fixed, start=module, case=case, form=form, shortcuts=shortcuts)
    problem = problem.guarded(guards.well_defined(module, call.function, is_fragile))
    problem = problem if is_wrong else problem.guarded(guards.REFERENCE_WORKS)
    found = None
    if is_wrong and len(entry.function.blocks) == 1:
        search = wrong_values.first_not_finite if is_finite else wrong_values.first_wrong_value
        found = search(Parts(problem, entry.function, recording))
    elif is_crash(failure) and recording.right:
        found = wrong_values.first_crashing_op(Parts(problem, entry.function, recording))
        # The op alone may show its fault as a wrong result, which is then the failure to keep.
        if found and found.part and is_wrong_result(shown := found.part.outcome.failure):
            problem = replace(problem, oracle=RunOracle(Sought(shown)))
    aimed = schedule.schedule(lambda _module, op: bool(found and op is found.op))
    problem = replace(problem, schedule=guards.guarded(aimed, is_fragile))
    if is_finite:  # Other values would give a NaN for other reasons.
        problem = replace(problem, schedule=Schedule([schedule.KEEPING_VALUES, _SHAPES]))
        problem = problem.guarded(guards.RECORDED_INPUTS) if recording.seen else problem
    return _starting_at(problem, found)


def _fragility(call: Call, failure: Failure) -> Callable[[Module], bool]:
    """Tells whether other values could make a program's results undefined."""
    checking = [each.name for each in FRAMEWORKS if not each.reads_mlir]
    if call.reference and call.reference.name in checking:
        return lambda _module: False  # The reference rejects an index that is out of bounds.
    may_never_end = is_at_a_limit(failure) and not call.reference
    return partial(guards.depends_on_its_values, loops=may_never_end)


def _starting_at(problem: RunProblem, found: Beginning | None) -> RunProblem | None:
    """The problem that starts from the part that was found, else from the whole if that fails."""
    shown = None
    if found:
        assert isinstance(problem.oracle, RunOracle)
        oracle = replace(problem.oracle, first_wrong=found.first_wrong)
        problem = replace(problem, oracle=oracle).guarded(guards.keeps(found.op))
    if found and found.part:
        problem, shown = replace(problem, start=found.part.program), found.part.outcome
    trials = (problem.trial(problem.start) for _ in range(problem.tries))
    shown = shown or next((seen for answer, seen in trials if answer is Answer.SAME), None)
    if not shown:
        return None
    case = problem.case
    first = Trial(problem.start, case, case.program.parent, problem.runner, problem.shortcuts)
    standards = guards.STANDARDS if is_wrong_result(shown.failure) else ()
    met = (each for each in standards if each.accepts(first, shown))
    return replace(problem, guards=(*problem.guards, *met))
