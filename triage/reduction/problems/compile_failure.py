"""The problem for a failure of the compiler, and the baseline run that it is built from.

That run shows that the failure repeats, that it survives printing, and which ops it points at.
"""

import itertools
import threading
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from reducers import text
from reducers.mlir.ir import Module, Op
from reducers.mlir.passes.window import aimed_at
from reducers.mlir.schedule import schedule
from reducers.model import Answer, Pass, Schedule
from triage.core.case import ToolCase
from triage.core.kinds import table as kinds
from triage.core.kinds.table import Sought, kind_of, signature_of
from triage.core.outcome import Failure
from triage.execution.pinpoint import cause, dumps, lines, model_ops, trace
from triage.execution.runner import Runner
from triage.execution.steps import execute, invalidity
from triage.projects import mlir_driver
from triage.projects.flag_roles import with_commands
from triage.projects.table import project_of
from triage.reduction.forms import IrForm, custom_form, generic_form
from triage.reduction.guards import VERIFIES
from triage.reduction.oracles import CompileOracle, with_early_limits
from triage.reduction.problem import CaseOracle, Guard, Problem, Shortcuts, for_candidates
from triage.reproduction.attempts import Occurrence
from triage.reproduction.flakiness import Flakiness, tries_for
from triage.system import process
from triage.system.errors import TriageError

# Two compiles at once need twice the memory.
_LARGEST_FOR_A_HEAD_START = 64 << 20
Suspects = tuple[frozenset[int], ...]
"""Sets of ops that a failure points at, the likeliest first. Ops go by the ids of their results."""
Printing = tuple[Module, tuple[str, ...]]
"""The program as it is to be printed, and the flags that make it cheaper to compile."""
_REPLAY = "--run-reproducer"
_Problem = Problem[Any, ToolCase]
# The tool verifies before it prints unless a pipeline has run, so it gets one that matches nothing.
_SKIP_VERIFIER = (
    "--mlir-very-unsafe-disable-verifier-on-parsing",
    "--mlir-print-assume-verified",
    "--pass-pipeline=builtin.module(builtin.module(builtin.module(cse)))",
)
_RERUNS_AFTER_A_MISS = 2
_LARGEST_TEXT = 256 << 20
_AS_TEXT = "The IR was reduced as text: printed by the toolchain, it does not fail this way."
_EMPTY_MODULE = text.Text('"builtin.module"() ({\n^bb0:\n}) : () -> ()\n')


@dataclass(frozen=True)
class BaselineRun:
    """What a run of the printed program showed."""

    failure: Failure | None
    phase: str | None = None
    suspects: Suspects = ()


def _printings_of(runner: Runner, case: ToolCase, module: Module | None) -> list[Printing]:
    """The ways to print and run the program, the cheapest first."""
    single = runner.toolchain.known(case.command.tool, mlir_driver.SINGLE_THREADED)
    programs = (module, replace(module, prints_locations=True)) if module else ()
    return list(itertools.product(programs, dict.fromkeys((single, ()))))


def _run_printing(
    runner: Runner, case: ToolCase, printing: Printing, *, is_slice: bool = False
) -> BaselineRun:
    """Compiles the program, printed this way. The failure of a slice counts only if it verifies."""
    program, flags = printing
    command = trace.dumping_phases(runner.toolchain, case.command.setting(*flags))
    # With threads, the last dispatch that was printed need not be the one that failed.
    if mlir_driver.SINGLE_THREADED in flags and not is_slice:
        command = lines.printing_each_dispatch(runner.toolchain, command)
    with process.scratch() as folder:
        program.write(path := folder / case.stored_name)
        outcome = runner.compile(path, command, folder)
        failure = outcome.failure
        if not failure or (is_slice and invalidity(runner, replace(case, program=path), failure)):
            return BaselineRun(None)
        phase = trace.first_undumped_phase(runner.toolchain, command, folder)
    pointed, runtime = lines.pointed_at(failure, path), project_of(command.tool).runtime
    groups: list[Collection[int]] = [pointed[:1], pointed]
    dispatch = runtime.dispatch_in(failure.excerpt) if runtime else None
    if dispatch or phase in lines.PHASES_OF_ONE_DISPATCH:
        dump = lines.dump_for(dumps.split_dumps(outcome.log.splitlines()), dispatch)
        groups += [lines.innermost_lines_in(dump, path)] if dump else []
    return BaselineRun(failure, phase, _as_suspects(*(program.ops_at(set(g)) for g in groups)))


def _as_suspects(*groups: Collection[Op]) -> Suspects:
    """The groups of ops by their results' ids, without those that are empty or repeated."""
    ids = (frozenset(value.id for op in ops for value in op.results) for ops in groups)
    return tuple(dict.fromkeys(filter(None, ids)))


@dataclass(frozen=True)
class _HeadStart:
    """The printing and the baseline run of a case, begun while its original was running."""

    key: tuple[object, ToolCase]
    module: Future[Module | None]
    run: Future[BaselineRun | None]
    cancel: threading.Event


_HEAD_START: ContextVar[_HeadStart | None] = ContextVar("head start", default=None)


@contextmanager
def head_start(runner: Runner, case: ToolCase) -> Iterator[None]:
    """Prints and runs the program on a spare core, while the caller runs the original."""

    def first_run() -> BaselineRun | None:
        printings = _printings_of(spare, case, module.result())
        seen = _run_printing(spare, case, printings[0]) if printings else None
        # It has a lower memory limit than the original, so reaching that tells nothing.
        return None if seen and kinds.is_at_a_limit(seen.failure) else seen

    # A second compile slows the original down, which could make it reach a limit.
    has_limits = runner.limits.seconds or runner.limits.memory or runner.limits.cpu_seconds
    if has_limits or case.call or case.program.stat().st_size > _LARGEST_FOR_A_HEAD_START:
        yield
        return
    limits = replace(runner.limits, memory=process.default_memory() // 4)
    with process.Pool(1) as pool:
        spare = replace(runner, limits=limits, cancel=pool.cancel)
        module = pool.submit(generic_form, spare, case)
        run = pool.submit(first_run)
        _HEAD_START.set(_HeadStart((runner.toolchain, case), module, run, pool.cancel))
        try:
            yield
        finally:
            _end_head_start()


def _end_head_start() -> None:
    """Stops the head start's run, if that is still going."""
    if begun := _HEAD_START.get():
        begun.cancel.set()
    _HEAD_START.set(None)


def _head_start_for(runner: Runner, case: ToolCase) -> _HeadStart | None:
    if (begun := _HEAD_START.get()) and begun.key != (runner.toolchain, case):
        _end_head_start()
    return _HEAD_START.get()


def _tree_of(runner: Runner, case: ToolCase) -> Module | None:
    """The program as a tree, from the head start if there is one."""
    begun = _head_start_for(runner, case)
    return begun.module.result() if begun else generic_form(runner, case)


def _baseline_run(runner: Runner, case: ToolCase, printing: Printing) -> BaselineRun:
    """Runs the whole program. The first such run is the head start's, if there is one."""
    begun = _head_start_for(runner, case)
    try:
        seen = begun and begun.run.result(runner.limits.seconds)
    except TimeoutError:
        seen = BaselineRun(None)
    _end_head_start()
    return seen or _run_printing(runner, case, printing)


def suspects_of(failure: Failure, module: Module) -> Suspects:
    """The op at the original's own location, and then with it the calls that led there."""
    chains = dict.fromkeys((failure.locations[:1], failure.locations))
    return _as_suspects(*(model_ops.ops_at(module, each) for each in chains))


def _aimed_schedule(suspects: Suspects) -> Schedule[Module]:
    """All passes in their order, after the slices around each set of suspects."""
    plain = schedule(lambda _module, _op: False)
    return replace(plain, opening=(*map(_aim, suspects), *plain.opening))


def slices(module: Module, suspects: Suspects) -> Iterator[Module]:
    """The first candidates of `_aimed_schedule`, as the engine will make them."""
    for aim in map(_aim, suspects):
        made = (aim.apply(module, [site]) for site in aim.sites(module))
        yield from (each for each in made if each and each.size < module.size)


def aimed_by_its_command(problem: Problem[Any, Any]) -> Problem[Any, Any]:
    """A problem with the user's own test, aimed where the case's command fails, if it does."""
    case, start = problem.case, problem.start
    if not (isinstance(case, ToolCase) and case.command.flags and isinstance(start, Module)):
        return problem
    # The limit for candidates is five times what the test takes, and this run is worth only one.
    runner = problem.runner.within((problem.runner.limits.seconds or 0) / 5 or None)
    seen = _baseline_run(runner, case, _printings_of(runner, case, start)[0])
    return replace(problem, schedule=_aimed_schedule(seen.suspects))


def _aim(ids: frozenset[int]) -> Pass[Module, Any]:
    return aimed_at(lambda _module, op: any(value.id in ids for value in op.results))


def _simplified(runner: Runner, case: ToolCase, sought: Sought) -> ToolCase:
    """One chunk of a split file, and a pipeline in a flag, provided that it fails the same way."""
    if case.command.has(_REPLAY) and (pipeline := trace.stored_pipeline(case.program)):
        command = case.command.without(_REPLAY).setting(f"--pass-pipeline={pipeline}")
        case = _first_failing(runner, [replace(case, command=command)], sought) or case
    if case.command.has(mlir_driver.SPLIT):
        case = failing_split(runner, case, sought)
    if case.command.has(mlir_driver.VERIFY_DIAGNOSTICS):
        plain = replace(case, command=case.command.without(mlir_driver.VERIFY_DIAGNOSTICS))
        case = _first_failing(runner, [plain], sought) or case
    return case


def failing_split(runner: Runner, case: ToolCase, sought: Sought) -> ToolCase:
    """The first chunk of a split file that fails alone, and else the whole case."""
    folder, chunks = process.lasting_scratch(), []
    unsplit = with_commands(case, lambda each: each.without(mlir_driver.SPLIT))
    for index, chunk in enumerate(mlir_driver.splits_of(case.program, case.first)):
        (path := folder / f"{index}.mlir").write_bytes(chunk)
        chunks.append(replace(unsplit, program=path))
    return _first_failing(runner, chunks, sought) or case


def _first_failing(runner: Runner, cases: list[ToolCase], sought: Sought) -> ToolCase | None:
    return next((c for c in cases if sought.shared_with(execute(runner, c).failure)), None)


def _kept_well_formed(problem: _Problem) -> _Problem:
    """Where the verifier is skipped, the custom form of a candidate must at least parse again."""
    runner = problem.runner
    if not (runner.printing_flags and _parses_again(runner, problem.to_keep(problem.start))):
        return problem
    name = "parses again"
    return problem.guarded(Guard(name, accepts=lambda run, _: _parses_again(run.runner, run.case)))


def _parses_again(runner: Runner, case: ToolCase) -> bool:
    printed = custom_form(runner, case)
    return bool(printed and runner.outline(replace(case, program=printed)))


def for_compile_failure(seen: Occurrence[ToolCase], *, probe: bool = True) -> _Problem:
    """With `probe`, a cheap failure is rerun a few times in case it is flaky."""
    known, seconds = Flakiness(Sought(seen.failure)), seen.outcome.seconds
    runner = for_candidates(seen.runner, seconds)
    case = replace(_simplified(runner, seen.case, known.sought), call=None)
    module = _tree_of(runner, case)
    is_invalid = not module and runner.rejection(case.program, case.command)
    if (
        not module and not is_invalid and kinds.is_crash(seen.failure)
    ):  # It may be the verifier that dies.
        unverified = replace(runner, printing_flags=_SKIP_VERIFIER)
        module = generic_form(unverified, case)
        runner = unverified if module else runner
    if is_invalid and kinds.is_diagnostic(seen.failure):
        raise TriageError(
            "The input itself does not verify, so any invalid IR would pass for a smaller case.",
            "If the verifier is what is wrong, give --test a script that looks for its message.",
        )
    known = known.probed(runner, case, seconds) if probe else known
    printings = _printings_of(runner, case, module)
    tried = suspects_of(seen.failure, module) if module and not known.rate else ()
    problem = _from_a_slice(printings[0], runner, case, known.sought, tried) if tried else None
    problem = problem or _from_the_whole(printings[:1], runner, case, known, tried)
    _end_head_start()
    if problem is None:
        # The miss may be the printing's doing, or chance.
        for _ in range(1 if kinds.is_at_a_limit(seen.failure) else _RERUNS_AFTER_A_MISS):
            known = known.after_rerun(runner, case)
        if (known := known.probed(runner, case, seconds)).hits == 1:
            raise TriageError(
                f"It failed once, and not that way in {known.runs - 1} more runs.",
                "Try a build with assertions or a sanitizer, which fails more steadily.",
            )
        problem = _from_the_whole(printings[0 if known.rate else 1 :], runner, case, known)
    if problem is None:
        pointed = lines.pointed_at(seen.failure, case.program)
        problem = as_text(runner, case, CompileOracle(known.sought), pointed)
        problem = replace(problem, guards=(VERIFIES,), tries=tries_for(known.rate))
    if problem.trial(_EMPTY_MODULE)[0] is Answer.SAME:
        raise TriageError(
            "An empty module fails the same way, so the cause is in the flags or the toolchain, "
            f"not in the program: {signature_of(seen.failure)}.",
            "Check the flags, and the files that they name.",
        )
    oracle = problem.oracle
    if cause.may_name_a_bystander(seen.failure) and isinstance(oracle, CompileOracle):
        offender = cause.offending_op(runner, case, seen.failure)
        problem = replace(problem, oracle=replace(oracle, offender=offender))
    return _kept_well_formed(problem)


def as_text(
    runner: Runner, case: ToolCase, oracle: CaseOracle[Any, Any], pointed: Collection[int] = ()
) -> _Problem:
    """The problem for bugs in the parser, and for IR that the toolchain cannot print.

    `pointed` has the lines that the failure points at.
    """
    with case.program.open("rb") as file:
        is_bytecode = file.read(8).startswith(mlir_driver.BYTECODE_MAGIC)
    if is_bytecode or case.program.stat().st_size > _LARGEST_TEXT:
        raise TriageError(
            "Printed again by the toolchain, the IR does not fail this way, and as it stands it is "
            f"{'bytecode' if is_bytecode else 'over 256 MB'}, which cannot be reduced as text.",
            "File it as it is, with the output of `iree-triage repro`.",
        )
    start, aimed = text.Text.read(case.program), text.aimed_schedule(pointed)
    return Problem(start, aimed, runner, case, IrForm(), oracle, notes=(_AS_TEXT,))


def _from_a_slice(
    printing: Printing, runner: Runner, case: ToolCase, sought: Sought, suspects: Suspects
) -> _Problem | None:
    """If a slice around the suspects fails, it shows all that a rerun of the whole would."""
    (whole, flags), answers = printing, dict[str, Answer]()
    for part in slices(whole, suspects):
        if part.digest in answers:
            continue
        seen = _run_printing(runner, case, (part, flags), is_slice=True)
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
        seen = _baseline_run(with_early_limits(runner, failure, limits), case, printing)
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
    aimed, oracle = _aimed_schedule(seen.suspects), CompileOracle(sought)
    program, flags = printing
    shortcuts = Shortcuts(flags + stop)
    return Problem(program, aimed, runner, case, IrForm(), oracle, (VERIFIES,), shortcuts)
