"""The problem for a failure of the compiler."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from reducers import text
from reducers.model import Answer
from reducers.text import Text
from triage.core.case import ToolCase
from triage.core.kinds.table import Sought, kind_of, signature_of
from triage.execution.pinpoint.cause import may_name_a_bystander, offending_op
from triage.execution.pinpoint.lines import pointed_at
from triage.execution.pinpoint.trace import stored_pipeline
from triage.execution.runner import Runner
from triage.execution.steps import execute
from triage.projects.flag_roles import with_commands
from triage.projects.mlir_driver import BYTECODE_MAGIC, SPLIT, VERIFY_DIAGNOSTICS, splits_of
from triage.projects.table import project_of
from triage.reduction import baseline_run as baseline
from triage.reduction.baseline_run import BaselineRun, Printing, Suspects
from triage.reduction.forms import IrForm, custom_form, generic_form
from triage.reduction.guards import VERIFIES
from triage.reduction.oracles import CompileOracle, with_early_limits
from triage.reduction.problem import CaseOracle, Guard, Problem, Shortcuts, for_candidates
from triage.reproduction.attempts import Occurrence
from triage.reproduction.flakiness import Flakiness, tries_for
from triage.system import process
from triage.system.errors import TriageError

_REPLAY = "--run-reproducer"
_Problem = Problem[Any, ToolCase]


def _simplified(runner: Runner, case: ToolCase, sought: Sought) -> ToolCase:
    """One chunk of a split file, and a pipeline in a flag, provided that it fails the same way."""
    if case.command.has(_REPLAY) and (pipeline := stored_pipeline(case.program)):
        command = case.command.without(_REPLAY).setting(f"--pass-pipeline={pipeline}")
        case = _first_failing(runner, [replace(case, command=command)], sought) or case
    if case.command.has(SPLIT):
        case = failing_split(runner, case, sought)
    if case.command.has(VERIFY_DIAGNOSTICS):
        plain = replace(case, command=case.command.without(VERIFY_DIAGNOSTICS))
        case = _first_failing(runner, [plain], sought) or case
    return case


def failing_split(runner: Runner, case: ToolCase, sought: Sought) -> ToolCase:
    """The first chunk of a split file that fails alone, and else the whole case."""
    folder, chunks = process.lasting_scratch(), []
    for index, chunk in enumerate(splits_of(case.program, case.first)):
        (path := folder / f"{index}.mlir").write_bytes(chunk)
        chunks.append(with_commands(replace(case, program=path), lambda each: each.without(SPLIT)))
    return _first_failing(runner, chunks, sought) or case


def _first_failing(runner: Runner, cases: list[ToolCase], sought: Sought) -> ToolCase | None:
    return next((c for c in cases if sought.shared_with(execute(runner, c).failure)), None)


# The pipeline runs on nothing, but after any pipeline the tool takes the IR to have been verified.
_SKIP_VERIFIER = (
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--mlir-print-assume-verified",
    "--pass-pipeline=builtin.module(builtin.module(builtin.module(cse)))",
)


def _kept_well_formed(problem: _Problem) -> _Problem:
    """Where the verifier is skipped, the custom form of a candidate must at least parse again."""
    runner = problem.runner
    if not (runner.printing_flags and _parses_again(runner, problem.to_keep(problem.start))):
        return problem
    return problem.guarded(
        Guard("parses again", accepts=lambda trial, _: _parses_again(trial.runner, trial.case))
    )


def _parses_again(runner: Runner, case: ToolCase) -> bool:
    printed = custom_form(runner, case)
    return bool(printed and runner.outline(replace(case, program=printed)))


_RERUNS_AFTER_A_MISS = 2
_LARGEST_TEXT = 256 << 20
_AS_TEXT = "The IR was reduced as text: printed by the toolchain, it does not fail this way."
_EMPTY_MODULE = Text('"builtin.module"() ({\n^bb0:\n}) : () -> ()\n')


def for_compile_failure(seen: Occurrence[ToolCase], *, probe: bool = True) -> _Problem:
    """With `probe`, a cheap failure is rerun a few times in case it is flaky."""
    known = Flakiness(Sought(seen.failure))
    kind, seconds = kind_of(seen.failure), seen.outcome.seconds
    runner = for_candidates(seen.runner, seconds)
    case = replace(_simplified(runner, seen.case, known.sought), call=None)
    module = baseline.tree_of(runner, case)
    is_invalid = not module and runner.rejection(case.program, case.command)
    if not module and not is_invalid and kind.is_fatal:  # It may be the verifier that dies.
        unverified = replace(runner, printing_flags=_SKIP_VERIFIER)
        module = generic_form(unverified, case)
        runner = unverified if module else runner
    if is_invalid and kind.is_said_by_verifiers:
        raise TriageError(
            "The input itself does not verify, so any invalid IR would pass for a smaller case.",
            "If the verifier is what is wrong, give --test a script that looks for its message.",
        )
    known = known.probed(runner, case, seconds) if probe else known
    printings = baseline.printings_of(runner, case, module)
    tried = baseline.suspects_of(seen.failure, module) if module and not known.rate else ()
    problem = _from_a_slice(printings[0], runner, case, known.sought, tried) if tried else None
    problem = problem or _from_the_whole(printings[:1], runner, case, known, tried)
    baseline.end_head_start()
    if problem is None:
        # The miss may be the printing's doing, or chance.
        for _ in range(1 if kind.is_runaway else _RERUNS_AFTER_A_MISS):
            known = known.after_rerun(runner, case)
        if (known := known.probed(runner, case, seconds)).hits == 1:
            raise TriageError(
                f"It failed once, and not that way in {known.runs - 1} more runs.",
                "Try a build with assertions or a sanitizer, which fails more steadily.",
            )
        problem = _from_the_whole(printings[0 if known.rate else 1 :], runner, case, known)
    if problem is None:
        lines = pointed_at(seen.failure, case.program)
        problem = as_text(runner, case, CompileOracle(known.sought), lines)
        problem = replace(problem, guards=(VERIFIES,), tries=tries_for(known.rate))
    if problem.trial(_EMPTY_MODULE)[0] is Answer.SAME:
        raise TriageError(
            "An empty module fails the same way, so the cause is in the flags or the toolchain, "
            f"not in the program: {signature_of(seen.failure)}.",
            "Check the flags, and the files that they name.",
        )
    if may_name_a_bystander(seen.failure) and isinstance(oracle := problem.oracle, CompileOracle):
        offender = offending_op(runner, case, seen.failure)
        problem = replace(problem, oracle=replace(oracle, offender=offender))
    return _kept_well_formed(problem)


def as_text(
    runner: Runner, case: ToolCase, oracle: CaseOracle[Any, ToolCase], lines: Collection[int] = ()
) -> _Problem:
    """The problem for bugs in the parser, and for IR that the toolchain cannot print.

    `lines` are those that the failure points at.
    """
    with case.program.open("rb") as file:
        is_bytecode = file.read(len(BYTECODE_MAGIC)) == BYTECODE_MAGIC
    if is_bytecode or case.program.stat().st_size > _LARGEST_TEXT:
        raise TriageError(
            "Printed again by the toolchain, the IR does not fail this way, and as it stands it is "
            f"{'bytecode' if is_bytecode else 'over 256 MB'}, which cannot be reduced as text.",
            "File it as it is, with the output of `iree-triage repro`.",
        )
    start, aimed = Text.read(case.program), text.aimed_schedule(lines)
    return Problem(start, aimed, runner, case, IrForm(), oracle, notes=(_AS_TEXT,))


def _from_a_slice(
    printing: Printing, runner: Runner, case: ToolCase, sought: Sought, suspects: Suspects
) -> _Problem | None:
    """If a slice around the suspects fails, it shows all that a rerun of the whole would."""
    (whole, flags), answers = printing, dict[str, Answer]()
    for part in baseline.slices(whole, suspects):
        if part.digest in answers:
            continue
        seen = baseline.run_printing(runner, case, (part, flags), is_slice=True)
        if sought.matches(seen.failure):
            problem = _problem(printing, runner, case, sought, replace(seen, suspects=suspects))
            problem.remember(answers | {part.digest: Answer.SAME})
            return problem
        answers[part.digest] = Answer.INCONCLUSIVE
    return None


def _from_the_whole(
    ways: Sequence[Printing], runner: Runner, case: ToolCase, known: Flakiness, tried: Suspects = ()
) -> _Problem | None:
    """The problem of the first printing that fails. The slices around `tried` do not fail."""
    failure, tries = known.sought.failure, tries_for(known.rate)
    limits = kind_of(failure).early_limits(runner.limits) if failure.pass_name else None
    for printing, _ in itertools.product(ways, range(tries)):
        seen = baseline.baseline_run(with_early_limits(runner, failure, limits), case, printing)
        if shared := known.sought.shared_with(seen.failure):
            seen = replace(seen, suspects=tuple(s for s in seen.suspects if s not in tried))
            problem = _problem(printing, runner, case, shared, seen)
            shortcuts = replace(problem.shortcuts, limits=limits)
            return replace(problem, shortcuts=shortcuts, tries=tries)
    return None


def _problem(
    printing: Printing, runner: Runner, case: ToolCase, sought: Sought, seen: BaselineRun
) -> _Problem:
    stop = project_of(case.command.tool).stopping_at(seen.phase)
    aimed, oracle = baseline.aimed_schedule(seen.suspects), CompileOracle(sought)
    program, flags = printing
    shortcuts = Shortcuts(flags + stop)
    return Problem(program, aimed, runner, case, IrForm(), oracle, (VERIFIES,), shortcuts)
