"""What a maintainer would ask next about a reduced case: where it fails, and on which targets."""

from dataclasses import replace
from pathlib import Path

from reducers.mlir.module import Module
from triage.core.blame import Blame
from triage.core.case import ScriptCase, ToolCase
from triage.core.failure.model import Failure, Stage
from triage.core.kinds.table import kind_of
from triage.core.outcome import Failed
from triage.diagnosis.dispatches import with_costs
from triage.diagnosis.locating import locate, with_origin, with_sole_op
from triage.diagnosis.source_code import with_source
from triage.diagnosis.targets import submit_variants, worst_by_target
from triage.execution.options import Options
from triage.execution.pinpoint import dumps
from triage.execution.pinpoint.cause import with_culprit
from triage.execution.pinpoint.llvm_ir import llvm_ir, reduced_llvm_ir
from triage.execution.runner import Runner
from triage.execution.timing import lenient
from triage.projects.iree.targets import target_of
from triage.reduction.one_pass import one_pass_case
from triage.reduction.oracles.compile_step import hasty
from triage.reduction.session import Reduced
from triage.reproduction.attempts import Occurrence, with_run_time_stack
from triage.reproduction.scripts import findings_on
from triage.reproduction.variants import DEFAULT_VARIANTS
from triage.reproduction.verdicts import cautions
from triage.sources.folder.record import LLVM_IR, ONE_PASS, Record
from triage.system.errors import MachineError
from triage.system.process import Pool
from triage.system.progress import Stopwatch

# A reduced case that does not hang compiles well within this.
_HANG_SECONDS = 5


def with_findings(
    reduced: Reduced, options: Options, stopwatch: Stopwatch
) -> tuple[Record, dict[str, Path]]:
    """The fuller record, and the files that go with it, by name."""
    record, runner, outcome = reduced.record, lenient(reduced.problem.runner), reduced.outcome
    if not isinstance(outcome, Failed) or not record.case.is_plain:
        return record, {}
    if isinstance(record.case, ScriptCase):
        notes = findings_on(runner, record.case, outcome.failure, options)
        return replace(record, notes=(*record.notes, *notes)), {}
    options.progress("finding the pass to blame, and the targets that are affected")
    case = replace(record.case, omitted=())
    seen = with_run_time_stack(Occurrence(runner, case, case, outcome))
    failure, jobs = seen.failure, options.jobs
    short = kind_of(failure).hasty_limits(runner.limits)
    with_short_limit = replace(seen, runner=replace(runner, limits=short or runner.limits))
    if limit := record.limits.seconds:
        runner = runner.within(min(limit, _HANG_SECONDS))
    seen = replace(seen, runner=hasty(runner, failure, short))
    module = runner.outline(case)
    # A program that names its own targets ignores the flags.
    is_portable = target_of(case.command) and not (module and "#hal.executable." in module.text)
    # How fast one target runs it says nothing of another.
    is_portable = is_portable and not (failure.stage is Stage.RUN and kind_of(failure).is_measured)
    variants = DEFAULT_VARIANTS if is_portable and not options.is_brief else ()
    with submit_variants(seen, variants, jobs) as cells:
        if jobs == 1 or short:  # One at a time, as asked; or a short limit needs a free core.
            cells()
            stopwatch.lap("targets")
        blame, files = _blame_and_files(
            with_short_limit, module, options, is_alone=kind_of(failure).is_runaway
        )
        notes = (*record.notes, *cautions(seen))
        stopwatch.lap("blame")
        runs = worst_by_target(cells())
    stopwatch.lap("targets")
    if fault := next(filter(None, (run.machine_fault for run in runs.values())), None):
        raise MachineError(fault, "")
    targets = {name: run.result.value for name, run in runs.items()}
    blame = replace(blame, model_ops=record.blame.model_ops, first_wrong=record.blame.first_wrong)
    if failure.stage is Stage.RUN:
        blame = with_costs(blame, reduced.problem.runner, case, failure)
    blame = with_source(blame, seen, options)
    failure = with_culprit(failure, blame.cause)
    record = replace(record, failure=failure, blame=blame, targets=targets, notes=notes)
    return record, {name: path for name, path in files.items() if path}


def _blame_and_files(
    seen: Occurrence[ToolCase], module: Module | None, options: Options, *, is_alone: bool
) -> tuple[Blame, dict[str, Path | None]]:
    """The runs for these do not depend on each other, and so go side by side."""
    case, failure, jobs = seen.case, seen.failure, options.jobs
    with Pool(1 if is_alone else jobs) as pool:
        runner = replace(seen.runner, cancel=pool.cancel)
        located = pool.submit(locate, replace(seen, runner=runner), module)

        def one_pass() -> Path | None:
            found = located.result()
            # A pass that only notices the damage tells nothing when it is run alone.
            if not found.pass_name or (found.cause and found.cause.pass_name != found.pass_name):
                return None
            is_one_pass = len(case.command.flags) == 1 and found.pass_name in case.command.flags[0]
            is_wanted = not (is_one_pass or options.is_brief)
            return one_pass_case(runner, case, failure, jobs) if is_wanted else None

        reproducer = pool.submit(one_pass)
        llvm = pool.submit(_llvm_case, runner, case, failure, jobs)
        op = with_culprit(failure, located.result().cause).culprit or dumps.op_named_by(failure)
        blame = with_sole_op(with_origin(located.result(), runner, case, module, op), module)
        files = {ONE_PASS: reproducer.result(), LLVM_IR: llvm.result()}
        return blame, files


def _llvm_case(runner: Runner, case: ToolCase, failure: Failure, jobs: int) -> Path | None:
    whole = llvm_ir(runner, case.program, case.command, failure)
    if not whole or not kind_of(failure).is_fatal:
        return whole
    return reduced_llvm_ir(runner, whole, case.command, failure, jobs) or whole
