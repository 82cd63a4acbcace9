"""Which phase, dispatch and pass fail? Which pass made this op?"""

from dataclasses import dataclass, replace

from triage.core.blame import Blame
from triage.core.outcome import Failed
from triage.diagnosis.dispatches import with_costs, with_wrong_dispatch
from triage.diagnosis.locating import failing_slice, locate, with_culprits, with_origin
from triage.diagnosis.source_code import with_source
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.execution.pinpoint.cause import with_culprit
from triage.execution.pinpoint.dumps import Compilation, op_named_by
from triage.execution.pinpoint.model_ops import holds
from triage.reproduction.attempts import Attempt, Occurrence, with_run_time_stack
from triage.reproduction.plain import as_one_command
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import failing_ir, runnable


@dataclass(frozen=True)
class Blamed:
    """The answer of `blame`, with the run that it is about."""

    blame: Blame
    seen: Attempt
    op_is_in_the_input: bool = False


def blame(
    source: SourceName, options: Options = DEFAULT_OPTIONS, *, op: str | None = None
) -> Blamed:
    """Finds where the source fails, and the maker of `op`, by default the one that it names."""
    state = search(*open_source(source, options))
    if not op and not options.slow:
        failing_ir(state)
    run, case = runnable(state)
    found, module = Blame(), run.runner.outline(case)
    part = None
    if isinstance(run.outcome, Failed):
        options.progress("looking for the phase and the pass")
        seen = as_one_command(Occurrence(run.runner, run.original, case, run.outcome))
        if seen.case is not case:
            case, module = seen.case, run.runner.outline(seen.case)
        seen = with_run_time_stack(seen)
        part = None if op else failing_slice(seen, module)
        found = locate(seen, module, part[0] if part else None)
        failed = replace(seen.outcome, failure=with_culprit(seen.failure, found.cause))
        run, seen = replace(run, case=case, outcome=failed), replace(seen, outcome=failed)
        options.progress("looking for the ops of the input")
        found = with_culprits(found, seen, module, options.jobs)
        options.progress("looking for the dispatch")
        found = with_wrong_dispatch(found, seen)
        op = op or seen.failure.culprit or op_named_by(seen.failure)
    options.progress("looking for what takes the time")
    found = with_costs(found, run.runner, case, run.failure)
    if isinstance(run.outcome, Failed):
        found = with_source(found, seen, options)
    options.progress("looking for the pass that made the op")
    case, module = part or (case, module)
    found = with_origin(found, Compilation(run.runner, case), module, op)
    return Blamed(found, run, op is not None and holds(module, op))
