"""What a maintainer would ask next about a reduced case: where it fails, and on which targets."""

from dataclasses import replace
from pathlib import Path

from triage.diagnosis.locating import locate, with_origin, with_run_time_stack
from triage.diagnosis.targets import begun_across, worst_by_target
from triage.errors import MachineError
from triage.folder.record import LLVM_IR, ONE_PASS, Record
from triage.kinds.table import kind_of
from triage.model.case import ScriptCase
from triage.model.outcome import Failed
from triage.options import Options
from triage.pinpoint import origins
from triage.pinpoint.backend import llvm_ir
from triage.projects.iree.targets import target_of
from triage.projects.iree.tools import COMPILER
from triage.reduction.one_pass import one_pass_case
from triage.reduction.oracles.compile_step import hasty
from triage.reduction.session import Reduced
from triage.reproduction.attempts import Occurrence
from triage.reproduction.cautions import cautions
from triage.reproduction.scripts import findings_on
from triage.reproduction.variants import DEFAULT_VARIANTS

# A reduced case that does not hang compiles well within this.
_HANG_SECONDS = 5


def with_findings(reduced: Reduced, options: Options) -> tuple[Record, dict[str, Path]]:
    """The fuller record, and the files that go with it, by name."""
    record, runner, outcome = reduced.record, reduced.problem.runner, reduced.outcome
    if not isinstance(outcome, Failed) or record.case.checks:
        return record, {}
    if isinstance(record.case, ScriptCase):
        notes = findings_on(runner, record.case, outcome.failure, options)
        return replace(record, notes=(*record.notes, *notes)), {}
    options.progress("finding the pass to blame, and the targets that are affected")
    case = replace(record.case, omitted=())
    seen = with_run_time_stack(Occurrence(runner, case, case, outcome))
    failure, jobs = seen.failure, options.jobs
    short = kind_of(failure).hasty_limits(runner.limits)
    hurried = replace(seen, runner=replace(runner, limits=short or runner.limits))
    if limit := record.limits.seconds:
        runner = runner.within(min(limit, _HANG_SECONDS))
    seen = replace(seen, runner=hasty(runner, failure, short))
    module = runner.outline(case)
    # A program that names its own targets ignores the flags.
    is_portable = target_of(case.command) and not (module and "#hal.executable." in module.text)
    with begun_across(seen, DEFAULT_VARIANTS if is_portable else (), jobs) as cells:
        if jobs == 1 or short:  # One at a time, as asked; or a short limit needs a free core.
            cells()
        op = origins.op_named_by(failure)
        blame = with_origin(locate(hurried, module), hurried.runner, case, module, op)
        is_one_pass = case.command.tool != COMPILER and len(case.command.flags) == 1
        has_more = blame.pass_name is not None and not is_one_pass
        files = {
            ONE_PASS: one_pass_case(hurried.runner, case, failure, jobs) if has_more else None,
            LLVM_IR: llvm_ir(hurried.runner, case.program, case.command, failure),
        }
        runs = worst_by_target(cells())
    if fault := next(filter(None, (run.machine_fault for run in runs.values())), None):
        raise MachineError(fault, "")
    targets = {name: run.result.value for name, run in runs.items()}
    notes = (*record.notes, *cautions(seen))
    blame = replace(blame, model_ops=record.blame.model_ops, first_wrong=record.blame.first_wrong)
    record = replace(record, failure=failure, blame=blame, targets=targets, notes=notes)
    return record, {name: path for name, path in files.items() if path}
