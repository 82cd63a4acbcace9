"""Reduces a case's commands, and the tuning specs and transform scripts that they name."""

import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from reducers import flags
from reducers.brackets import split_list
from reducers.engine import Effort, Engine
from reducers.flags import Flags
from reducers.mlir.functions import without_orphaned_symbols
from reducers.mlir.ir import Module, Op
from reducers.mlir.passes.erase import SYMBOLS, UNUSED
from reducers.model import Answer, Pass, Program, Schedule
from triage.core.case import Command, ToolCase, flag_name
from triage.core.outcome import Failure
from triage.execution.pinpoint import cause, trace
from triage.execution.runtime.compiled import without_host
from triage.projects import mlir_driver
from triage.projects.flag_roles import files_read, with_each_path
from triage.projects.table import project_of, runtime_of, takes_a_target
from triage.reduction.forms import custom_form, generic_form
from triage.reduction.oracles import CompileOracle
from triage.reduction.problem import Problem
from triage.system import process

_DUMPED_PIPELINE = re.compile(r"Pass Manager with \d+ passes:\n(.*\n(?:  .*\n)*\)?)")
_MOST_OPENED_PASSES = 4
_LARGEST_LIBRARY = 16 << 20
_Problem = Problem[Any, ToolCase]


def reduce_commands(problem: _Problem, program: Program, effort: Effort) -> _Problem:
    """The problem with only the flags that `program` needs to fail."""

    def fewest(
        step: str,
        given: tuple[str, ...],
        with_flags: Callable[[tuple[str, ...]], _Problem],
        is_pinned: Callable[[str], bool],
    ) -> _Problem:
        def oracle(candidate: Flags, cancel: threading.Event) -> Answer:
            return with_flags(candidate.items)(program, cancel)

        engine = Engine(Flags(given), oracle, effort, f"{problem.key} {program.digest} {step}")
        return with_flags(engine.run(flags.schedule(is_pinned)).items)

    command, failure = problem.case.command, _sought(problem)
    needs_all = not takes_a_target(command) and failure is not None and _needs_all_passes(failure)
    is_needed = project_of(command.tool).is_needed_by_target
    compiled = fewest(
        "compile",
        command.flags,
        lambda kept: _with_command(problem, replace(command, flags=kept)),
        lambda flag: needs_all or _limits_the_work(flag, command) or is_needed(flag),
    )
    compiled = _portable(compiled, program)
    if not (call := compiled.case.call):
        return compiled
    return fewest(
        "run",
        call.flags,
        lambda kept: replace(compiled, case=replace(compiled.case, call=replace(call, flags=kept))),
        lambda flag: flag_name(flag) == runtime_of(command.tool).device_flag,
    )


def _limits_the_work(flag: str, command: Command) -> bool:
    """Whether the command would do more without the flag, and so might fail even with a fix."""
    phases = project_of(command.tool).phases
    return flag_name(flag) in ("--allow-unregistered-dialect", *(phases.flags if phases else ()))


def _sought(problem: Problem[Any, Any]) -> Failure | None:
    return problem.oracle.sought.failure if isinstance(problem.oracle, CompileOracle) else None


def with_pipelines_opened(problem: _Problem, program: Program, effort: Effort) -> _Problem | None:
    """The problem with the few passes that `program` needs, in place of a named pipeline."""
    command, failure, runner = problem.case.command, _sought(problem), problem.runner
    is_named = any("-pipeline" in flag.replace("pass-pipeline", "") for flag in command.flags)
    if not (failure and is_named) or takes_a_target(command) or _needs_all_passes(failure):
        return None
    log = runner.compile_text("", command.setting("--dump-pass-pipeline"))[0].log
    if not (dumped := _DUMPED_PIPELINE.search(log)):
        return None
    passes = trace.without_unset_options(re.sub(r"\n *", "", dumped[1]))
    # A pass that only wraps others is printed, but cannot be asked for.
    known = runner.toolchain.known_flags(command.tool)
    unknown = [at for at, name in flags.passes(passes).items() if f"--{name}" not in known]
    passes = flags.without(passes, unknown)
    rest = (f for f in command.flags if "pipeline" not in f and flag_name(f)[2:] not in passes)
    opened = _with_command(problem, replace(command, flags=(*rest, f"--pass-pipeline={passes}")))
    if not opened.accepts(program):
        return None
    opened = reduce_commands(opened, program, effort)
    left = flags.passes(opened.case.command.value("--pass-pipeline") or "")
    return opened if len(left) <= _MOST_OPENED_PASSES else None


def _needs_all_passes(failure: Failure) -> bool:
    """Whether an op was not lowered. Dropping a pass gives the same error, with no bug at all."""
    return cause.may_name_a_bystander(failure) or "illegal" in failure.message


def _with_command(problem: _Problem, command: Command) -> _Problem:
    # If the user gave this shortcut, it stays only if the failure needs it.
    given = {mlir_driver.SINGLE_THREADED} & set(problem.case.command.flags)
    kept = tuple(flag for flag in problem.shortcuts.flags if flag not in given)
    shortcuts = replace(problem.shortcuts, flags=kept)
    return replace(problem, case=replace(problem.case, command=command), shortcuts=shortcuts)


def _portable(problem: _Problem, program: Any) -> _Problem:
    """The problem with a named CPU in place of `host`, and with a target if it has none."""
    command = problem.case.command
    if not takes_a_target(command):
        return problem
    options, project = without_host(problem.runner, command), project_of(command.tool)
    is_bounded = any(_limits_the_work(flag, command) for flag in command.flags)
    if not (project.target_of(command) or is_bounded or "#hal.device" in program.text):
        # With no target, even a fixed compiler fails.
        targeted = project.targets[0].applied_to(command)
        stops = (flag for flag in problem.shortcuts.flags if _limits_the_work(flag, command))
        particular = filter(project.is_about_targets, command.flags)
        options = [targeted.setting(*particular), command.setting(*stops)]
    problems = (_with_command(problem, option) for option in options)
    return next((each for each in problems if each.accepts(program)), problem)


def reduce_libraries(problem: _Problem, program: Program, effort: Effort) -> _Problem:
    """The problem with only as much of each such file as `program` needs to fail."""
    for path in files_read(problem.case.command):
        if path.suffix == ".mlir" and path.is_file() and path.stat().st_size <= _LARGEST_LIBRARY:
            problem = _reduced(problem, program, path, effort)
    return problem


def _reduced(problem: _Problem, program: Program, path: Path, effort: Effort) -> _Problem:
    runner, command = problem.runner, problem.case.command

    def reading(library: Module, folder: Path) -> _Problem | None:
        library.write(copy := folder / path.name)
        if not (printed := custom_form(runner, ToolCase(copy, command))):
            return None
        printed.replace(copy)
        case = with_each_path(problem.case, lambda each: copy if each == path else each)
        return replace(problem, case=case)

    def oracle(library: Module, cancel: threading.Event) -> Answer:
        with process.scratch() as folder:
            variant = reading(library, folder)
            return variant(program, cancel) if variant else Answer.INVALID

    if not (whole := generic_form(runner, ToolCase(path, command))):
        return problem
    context = f"{problem.key} {program.digest} {path.name}"
    left = Engine(whole, oracle, effort, context).run(_SCHEDULE)
    return (left is not whole and reading(left, process.lasting_scratch())) or problem


def _symbol_lists(op: Op) -> dict[str, list[str]]:
    """Such as the matchers and the actions of `transform.foreach_match`, which go in pairs."""
    return {k: split_list(text[1:-1]) for k, text in op.settings.items() if text.startswith("[@")}


def _entries(module: Module) -> list[tuple[Op, int]]:
    ops = module.root.walk()
    counts = ((op, min(map(len, _symbol_lists(op).values()), default=0)) for op in ops)
    return [(op, index) for op, count in counts if count > 1 for index in range(count)]


def _drop(module: Module, entries: Sequence[tuple[Op, int]]) -> Module:
    def shortened(op: Op) -> Op:
        kept = {
            key: [name for index, name in enumerate(names) if (op, index) not in entries]
            for key, names in _symbol_lists(op).items()
        }
        return op.changing({key: f"[{', '.join(names)}]" for key, names in kept.items()})

    root = module.root.replacing({op: [shortened(op)] for op, _ in entries})
    return module.with_root(without_orphaned_symbols(module.root, root))


_SCHEDULE = Schedule[Module]([[Pass("matchers", _entries, _drop), SYMBOLS, UNUSED]])
