"""Reduces the IR that a command's flags name: tuning specs and transform libraries."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from reducers.brackets import split_list
from reducers.engine import Effort, Engine
from reducers.mlir.functions import without_orphaned_symbols
from reducers.mlir.ir import Op
from reducers.mlir.module import Module
from reducers.mlir.passes.erase import UNUSED
from reducers.mlir.passes.symbols import SYMBOLS
from reducers.model import Answer, Pass, Program, Schedule
from triage import process
from triage.model.case import ToolCase
from triage.projects.case_paths import with_commands
from triage.projects.flag_roles import files_read, with_paths
from triage.reduction.forms.ir import custom_form, generic_form
from triage.reduction.problem import Problem

_LARGEST = 16 << 20
_Problem = Problem[Any, ToolCase]


def reduce_libraries(problem: _Problem, program: Program, effort: Effort) -> _Problem:
    """The problem with only as much of each such file as `program` needs to fail."""
    for path in files_read(problem.case.command):
        if path.suffix == ".mlir" and path.is_file() and path.stat().st_size <= _LARGEST:
            problem = _reduced(problem, program, path, effort)
    return problem


def _reduced(problem: _Problem, program: Program, path: Path, effort: Effort) -> _Problem:
    runner, command = problem.runner, problem.case.command

    def reading(library: Module, folder: Path) -> _Problem | None:
        library.write(copy := folder / path.name)
        if not (printed := custom_form(runner, ToolCase(copy, command))):
            return None
        printed.replace(copy)
        case = with_commands(problem.case, lambda each: with_paths(each, {path: str(copy)}))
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
    counts = (
        (op, min(map(len, _symbol_lists(op).values()), default=0)) for op in module.root.walk()
    )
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
