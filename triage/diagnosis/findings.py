"""What a maintainer asks of a reduced case: where it fails, on what, and for a test."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePath

from reducers.engine import Effort, Engine
from reducers.mlir.ir import Module
from reducers.mlir.schedule import BULK
from triage.core.blame import Blame
from triage.core.case import Command, ScriptCase, ToolCase
from triage.core.kinds import table as kinds
from triage.core.kinds.crash import needs_assertions
from triage.core.kinds.interface import Level
from triage.core.kinds.table import kind_of, same_bug
from triage.core.outcome import Failed, Failure, Stage
from triage.diagnosis.dispatches import with_costs
from triage.diagnosis.locating import locate, with_origin, with_sole_op
from triage.diagnosis.regression import RegressionTest, check_test, ops_in, regression_test
from triage.diagnosis.source_code import with_source
from triage.execution.options import Options
from triage.execution.pinpoint.cause import with_culprit
from triage.execution.pinpoint.dumps import Compilation, op_named_by
from triage.execution.pinpoint.llvm_ir import llvm_ir
from triage.execution.pinpoint.trace import local_reproducer, stored_pipeline, with_pipeline
from triage.execution.runner import Runner
from triage.execution.steps import execute
from triage.execution.timing import lenient
from triage.projects.iree.checkout import Checkout
from triage.projects.iree.targets import target_of
from triage.projects.iree.tools import CHECKER
from triage.projects.table import project_of
from triage.reduction.confirming import Reduced, confirm
from triage.reduction.oracles import with_early_limits
from triage.reduction.problems.compile_failure import for_compile_failure
from triage.reproduction.attempts import Occurrence, Result, repeat, with_run_time_stack
from triage.reproduction.scripts import findings_on
from triage.reproduction.variants import DEFAULT_VARIANTS, submit_variants, worst_by_target
from triage.reproduction.verdicts import cautions
from triage.sources.folder.record import LLVM_IR, ONE_PASS, REGRESSION, Record
from triage.system import process
from triage.system.errors import MachineError, TriageError
from triage.system.progress import Stopwatch

_MOST_CALLS = 80
_LARGEST = 16 << 20
# A reduced case that does not hang compiles well within this.
_HANG_SECONDS = 5


def for_the_maintainer(
    reduced: Reduced, record: Record, extras: Mapping[str, Path], options: Options
) -> tuple[Record, dict[str, Path]]:
    """The record with the newest release's result, and the files with a regression test."""
    case, outcome, runner = record.case, reduced.outcome, reduced.problem.runner
    if not isinstance(case, ToolCase) or not isinstance(outcome, Failed) or not case.is_plain:
        return record, dict(extras)
    seen, notes = Occurrence(runner, case, replace(case, omitted=()), outcome), list[str]()
    test = None if options.is_brief else _test(seen, record.blame, extras.get(ONE_PASS))
    printer = project_of(case.command.tool).printer(case.command.tool)
    if ONE_PASS in extras and not runner.toolchain.executable(printer):
        notes.append(f"The wheel of this release has no {printer}: that takes a source build.")
    notes += [test.seen] if test else []
    path, checkout = test.path if test else None, options.checkout
    if path and checkout and (home := _home_of(path, record.blame, Checkout(checkout))):
        notes.append(f"It belongs in {home}.")
    record = replace(record, newest=_on_the_newest(seen), notes=(*record.notes, *notes))
    return record, {**extras, **({REGRESSION: path} if path else {})}


def _test(seen: Occurrence[ToolCase], blame: Blame, one_pass: Path | None) -> RegressionTest | None:
    runner, case, failure = seen.runner, seen.case, seen.failure
    if failure.stage is not Stage.RUN:
        return regression_test(seen, blame, one_pass, _newer(seen))
    return check_test(runner, case, seen.outcome) if kinds.is_wrong_result(failure) else None


def _home_of(test: Path, blame: Blame, checkout: Checkout) -> str | None:
    """The file of IREE's whose RUN line has the pass, or that checks the op end to end."""
    text = test.read_text(encoding="latin-1")
    name = (blame.cause.pass_name if blame.cause else blame.pass_name) or ""
    if CHECKER in text:
        matches = checkout.grep("HEAD", ops_in(text)[-1:], ["tests/e2e/*.mlir"])
    else:
        runs_it = re.compile(rf"RUN:.*(?<![\w])-*{re.escape(name)}(?![\w-])")
        found = checkout.grep("HEAD", filter(None, [name]), ["compiler/*.mlir"])
        matches = [each for each in found if runs_it.search(each.text)]
    words = set(re.findall(r"[a-z]+", " ".join([name, *ops_in(text)])))

    source = PurePath(blame.source.file if blame.source else "")

    def fit(file: str) -> tuple[int, int, int]:
        """A pass such as `canonicalize` is run all over, so the test is near the source."""
        nearness = sum(folder in PurePath(file).parents for folder in source.parents)
        named = re.findall(r"[a-z]+", PurePath(file).stem)
        return nearness, sum(1 if word in words else -1 for word in named), counts[file]

    counts = Counter(each.file for each in matches)
    return max(counts, key=fit, default=None)


def _newer(seen: Occurrence[ToolCase]) -> list[Runner]:
    """Runners for the newer releases on this machine, the newest first."""
    tool = seen.case.command.tool
    toolchains = project_of(tool).newer_than(seen.runner.toolchain, tool)
    return [replace(seen.runner, toolchain=toolchain) for toolchain in toolchains]


def _on_the_newest(seen: Occurrence[ToolCase]) -> tuple[str, str] | None:
    if not project_of(seen.case.command.tool).releases:
        return None
    if not (newest := next(iter(_newer(seen)), None)):
        return (own.version, Result.SAME) if (own := seen.runner.toolchain).is_release else None
    again = repeat(seen, newest)
    if again.machine_fault:
        raise MachineError(again.machine_fault, "")
    is_blind = needs_assertions(seen.failure) and not newest.toolchain.has_assertions()
    return None if is_blind and again.result is Result.PASSES else (again.version, again.result)


def _one_pass_case(runner: Runner, case: ToolCase, failure: Failure, jobs: int) -> Path | None:
    """The file, if it has been seen to replay the failure."""
    whole = local_reproducer(runner, case)
    if not whole or whole.stat().st_size > _LARGEST or not (pipeline := stored_pipeline(whole)):
        return None
    tool = project_of(case.command.tool).printer(case.command.tool)
    replay = ToolCase(whole, Command(tool, ("--run-reproducer",)))
    outcome = execute(runner, replay)
    if not isinstance(outcome, Failed) or not same_bug(failure, outcome.failure):
        return None
    if kinds.is_at_a_limit(failure):
        return whole if same_bug(failure, outcome.failure, Level.EXACT) else None
    try:
        problem = for_compile_failure(Occurrence(runner, replay, replay, outcome), probe=False)
    except TriageError:
        return whole
    if not isinstance(problem.start, Module):
        return whole
    engine = Engine(problem.start, problem, Effort(jobs, most_calls=_MOST_CALLS))
    if not (found := confirm(problem, engine.run(BULK), Record(replay, failure, ""))):
        return whole
    reduced = process.lasting_scratch() / "pass.mlir"
    text = found.record.case.program.read_text(encoding="latin-1")
    reduced.write_text(with_pipeline(text, pipeline), encoding="latin-1")
    is_same = problem.oracle.confirm(problem.runner, replace(replay, program=reduced))
    return reduced if is_same else whole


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
    short = kind_of(failure).early_limits(runner.limits)
    with_short_limit = replace(seen, runner=replace(runner, limits=short or runner.limits))
    if limit := record.limits.seconds:
        runner = runner.within(min(limit, _HANG_SECONDS))
    seen = replace(seen, runner=with_early_limits(runner, failure, short))
    module = runner.outline(case)
    # A program that names its own targets ignores the flags.
    is_portable = target_of(case.command) and not (module and "#hal.executable." in module.text)
    # How fast one target runs it says nothing of another.
    is_portable = is_portable and not (failure.stage is Stage.RUN and kinds.is_slow(failure))
    variants = DEFAULT_VARIANTS if is_portable and not options.is_brief else ()
    with submit_variants(seen, variants, jobs) as cells:
        if jobs == 1 or short:  # One at a time, as asked; or a short limit needs a free core.
            cells()
            stopwatch.lap("targets")
        blame, files = _blame_and_files(with_short_limit, module, options)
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
    seen: Occurrence[ToolCase], module: Module | None, options: Options
) -> tuple[Blame, dict[str, Path | None]]:
    """The blame and the files, from runs that go side by side unless they are timed."""
    case, failure, jobs = seen.case, seen.failure, options.jobs
    with process.Pool(1 if kinds.is_at_a_limit(failure) else jobs) as pool:
        runner = replace(seen.runner, cancel=pool.cancel)
        located = pool.submit(locate, replace(seen, runner=runner), module)

        def one_pass() -> Path | None:
            found = located.result()
            # A pass that only notices the damage tells nothing when it is run alone.
            if not found.pass_name or (found.cause and found.cause.pass_name != found.pass_name):
                return None
            is_one_pass = len(case.command.flags) == 1 and found.pass_name in case.command.flags[0]
            is_wanted = not (is_one_pass or options.is_brief)
            return _one_pass_case(runner, case, failure, jobs) if is_wanted else None

        reproducer = pool.submit(one_pass)
        llvm = pool.submit(llvm_ir, runner, case, failure, jobs)
        op = with_culprit(failure, located.result().cause).culprit or op_named_by(failure)
        blame = with_origin(located.result(), Compilation(runner, case), module, op)
        return with_sole_op(blame, module), {ONE_PASS: reproducer.result(), LLVM_IR: llvm.result()}
