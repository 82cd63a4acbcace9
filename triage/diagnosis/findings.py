"""What a maintainer would ask next about a reduced case: where it fails, and on which targets."""

from dataclasses import replace
from pathlib import Path

from triage.execution import outline
from triage.failure.model import Kind
from triage.folder.record import Record
from triage.model.case import COMPILER
from triage.pinpoint.backend import llvm_ir
from triage.projects.iree.targets import target_of
from triage.reduction.one_pass import one_pass_case
from triage.reduction.plan import impatience
from triage.reproduction.attempts import Attempt
from triage.runner import Stuck
from triage.workflows.blame import locate, with_origin
from triage.workflows.matrix import DEFAULT_VARIANTS, begun_across, worst_by_target
from triage.workflows.repro import cautions, with_run_time_stack

# A reduced case that does not hang compiles well within this.
_HANG_SECONDS = 5


def with_findings(record: Record, seen: Attempt, jobs: int) -> tuple[Record, dict[str, Path]]:
    """The fuller record, and the files that go with it, by name."""
    seen = with_run_time_stack(seen)
    assert seen.failure
    case, failure, limits = seen.case, seen.failure, seen.runner.limits
    if failure.kind is Kind.HANG and limits.seconds:
        seen = replace(seen, runner=seen.runner.within(min(limits.seconds, _HANG_SECONDS)))
    short = impatience(limits, failure.kind)
    hasty = replace(seen.runner, limits=short or limits)
    hurried = replace(seen, runner=hasty)
    if short and failure.pass_name:
        seen = replace(seen, runner=replace(seen.runner, stuck=Stuck(failure.pass_name, short)))
    module = outline(seen.runner, case)
    # A program that names its own targets ignores the flags.
    is_portable = target_of(case.compile) and not (module and "#hal.executable." in module.text)
    with begun_across(seen, DEFAULT_VARIANTS if is_portable else (), jobs) as cells:
        if jobs == 1 or short:  # One at a time, as asked; or a short limit needs a free core.
            cells()
        blame = with_origin(locate(hurried, module), hurried, module, None)
        is_one_pass = case.compile.tool != COMPILER and len(case.compile.flags) == 1
        has_more = blame.pass_name is not None and not is_one_pass
        files = {
            "pass.mlir": one_pass_case(hasty, case, failure, jobs) if has_more else None,
            "llvm.ll": llvm_ir(hasty, case.program, case.compile, failure),
        }
        targets = {name: run.result.value for name, run in worst_by_target(cells()).items()}
    record = replace(
        record,
        failure=failure,
        blame=blame,
        targets=targets,
        notes=(*record.notes, *cautions(seen)),
    )
    return record, {name: path for name, path in files.items() if path}
