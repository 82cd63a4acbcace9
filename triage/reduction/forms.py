"""IR as a tree or as text, and the ways in which it is printed for people."""

import re
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from reducers.mlir import functions
from reducers.mlir.ir import Module
from reducers.mlir.passes.constants import WEIGHTS
from reducers.text import Text
from triage.core.case import Call, ToolCase
from triage.core.kinds.table import same_bug
from triage.execution.runner import Runner
from triage.execution.steps import execute
from triage.projects import mlir_driver
from triage.projects.flag_roles import paths_read
from triage.reduction import own_data
from triage.reduction.problem import Form, OtherFailure, Problem
from triage.system import process
from triage.system.privacy import copy_without_folders

Ir = Module | Text
_PLAIN_MODULE = re.compile(r"^module \{\n(.*?)^\}\n", re.MULTILINE | re.DOTALL)
_LARGEST_TO_TIDY = 1 << 20


@dataclass(frozen=True)
class IrForm(Form[Any, ToolCase]):
    """Candidates are the program alone. `calling` gives the call for one, if that changes too."""

    calling: Callable[[Module, Call], Call] | None = None
    finishing: Callable[[ToolCase], ToolCase] = lambda case: case
    """Adds what only a case that is handed over needs, such as a model file."""

    def realize(self, candidate: Ir, case: ToolCase, folder: Path) -> ToolCase:
        candidate.write(path := folder / case.stored_name)
        if self.calling and case.call and isinstance(candidate, Module):
            case = replace(case, call=self.calling(candidate, case.call))
        return replace(case, program=path, model=None)

    def presentations(self, problem: Problem[Any, ToolCase], candidate: Ir) -> Iterator[ToolCase]:
        for case in self._printed(problem, candidate):
            copy_without_folders(case.program, path := process.lasting_scratch() / case.stored_name)
            yield self.finishing(replace(case, program=path))

    def _printed(self, problem: Problem[Any, ToolCase], candidate: Ir) -> Iterator[ToolCase]:
        """In custom form if that fails too: printers have bugs."""
        if isinstance(candidate, Module):
            # A call that stays as it is names its function, and orders its arguments.
            can_rename = self.calling or not problem.case.call
            tidy = with_tidy_entry(candidate) if can_rename else candidate
            for module, case in _with_fewest_own_names(problem, tidy, candidate):
                if printed := custom_form(problem.runner, case, locations=module.prints_locations):
                    yield from (replace(case, program=path) for path in _unwrapped(printed))
        yield (case := problem.to_keep(candidate))
        if mlir_driver.SINGLE_THREADED in problem.shortcuts.flags:
            yield replace(case, command=case.command.setting(mlir_driver.SINGLE_THREADED))


def _with_fewest_own_names(
    problem: Problem[Any, ToolCase], tidy: Module, candidate: Module
) -> Iterator[tuple[Module, ToolCase]]:
    """The candidate with plain names, then with those of its own that the failure may need."""
    binaries = problem.runner.toolchain.binaries(problem.case.command.tool)
    for names in own_data.subsets_to_replace(own_data.own_names(tidy, binaries)):
        module, plain = own_data.with_plain_names(tidy, names), own_data.plain_names(names)
        case = own_data.with_needed_parameters(problem.case, plain["parameter"], module.text)
        case = replace(case, call=case.call and _calling(case.call, plain["symbol"]))
        yield module, replace(problem, case=case).to_keep(module)
    if candidate.text != tidy.text:
        yield candidate, problem.to_keep(candidate)


def _calling(call: Call, names: Mapping[str, str]) -> Call:
    before = tuple(_calling(each, names) for each in call.before)
    return replace(call, function=names.get(call.function or "", call.function), before=before)


def without_own_data(runner: Runner, other: OtherFailure) -> OtherFailure | None:
    """Another failure's case with plain weights and names, if it still fails that way."""
    case, failure = other
    if paths_read(case) or not (module := generic_form(runner, case)):
        return None
    module = WEIGHTS.apply(module, WEIGHTS.sites(module)) or module
    names = own_data.own_names(module, runner.toolchain.binaries(case.command.tool))
    module = own_data.with_plain_names(module, names)
    case = IrForm().realize(module, replace(case, call=None), process.lasting_scratch())
    if own_data.held_by(runner, case, module, is_seeded=False):
        return None
    return (case, failure) if same_bug(failure, execute(runner, case).failure) else None


def generic_form(runner: Runner, case: ToolCase) -> Module | None:
    """The program as a tree, weights and all. None if the toolchain cannot print it."""
    return runner.read(case.program, case.first, process.lasting_scratch() / "generic.mlir")


def custom_form(runner: Runner, case: ToolCase, *, locations: bool = False) -> Path | None:
    """The program as people write it, in a file beside it. None if it does not verify."""
    printed = case.program.with_suffix(".custom")
    done = runner.reprint(case.program, case.first, printed, *[mlir_driver.LOCATIONS] * locations)
    return printed if done and done.succeeded else None


def as_people_write_it(runner: Runner, case: ToolCase) -> str | None:
    """The text of a small program in custom form, with no plain module around it."""
    printed = custom_form(runner, case)
    return next(_unwrapped(printed)).read_text(encoding="latin-1") if printed else None


def with_tidy_entry(module: Module) -> Module:
    """The module with a lone entry point called `main`, its arguments in the order of their use."""
    entries = functions.entry_points(module)
    if len(entries) != 1:
        return module
    entry, given = entries[0], entries[0].arguments
    used = (value for op in entry.walk() for value in op.operands if value in given)
    if not entry.get("tied_operands"):
        entry = functions.with_arguments(entry, list(dict.fromkeys([*used, *given])))
    if not any(op.symbol == "main" for op in module.root.walk()):
        entry = entry.changing({"sym_name": '"main"'})
    return module.with_root(module.root.replacing({entries[0]: [entry]}))


def _unwrapped(printed: Path) -> Iterator[Path]:
    """The file without the module around it, if that is a plain one, and then as it is."""
    if printed.stat().st_size <= _LARGEST_TO_TIDY:
        text = printed.read_bytes().decode("latin-1").strip() + "\n"
        bare = _PLAIN_MODULE.sub(lambda module: textwrap.dedent(module[1]), text, count=1)
        if bare != text and bare.strip():
            (tidy := printed.with_suffix(".bare")).write_bytes(bare.encode("latin-1"))
            yield tidy
    yield printed
