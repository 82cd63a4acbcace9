"""A framework as the reference: it runs the user's model file, or else the IR itself."""

import contextlib
import re
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from reducers.mlir.ir import Module
from triage.core.case import Call, Command, Framework, ToolCase
from triage.core.outcome import Cause, Outcome, Passed, Stage, cannot_run
from triage.execution.frameworks.graphs import graph_of
from triage.execution.frameworks.table import FRAMEWORKS, FrameworkKind, framework_of
from triage.execution.frameworks.triage_worker import messages
from triage.execution.frameworks.worker import RefusedError, Worker
from triage.execution.references.interface import Evaluate, Precise, ReferenceKind
from triage.execution.runner import Runner
from triage.execution.runtime import values
from triage.execution.runtime.entry import find_entry
from triage.projects.iree.tools import COMPILER
from triage.system import process
from triage.system.errors import TriageError


def _choose(kind: FrameworkKind, text: str, case: ToolCase) -> Framework | None:
    if text.lower() not in (kind.name, kind.title.lower(), kind.extra):
        return None
    own = case.call.reference if case.call else None
    return own if isinstance(own, Framework) and own.name == kind.name else Framework(kind.name)


@contextlib.contextmanager
def _evaluating(
    kind: FrameworkKind, runner: Runner, program: Path, outline: Module | None, reference: Framework
) -> Iterator[Evaluate]:
    if outline and (owner := framework_of(outline)) not in (kind, None):
        raise TriageError(
            f"{kind.title} cannot run this program, whose ops are {owner.title}'s.",
            f"Give --against {owner.name}, a target or a release.",
        )
    worker = Worker(kind, runner)
    note = f"The reference was {worker.description()}."

    def forget(path: str) -> None:
        with contextlib.suppress(RefusedError):
            worker.ask("forget", path)

    @cache
    def prepare(function: str | None, flags: tuple[str, ...]) -> str:
        if not (path := reference.model if program == reference.imported else None):
            path = stack.enter_context(process.scratch()) / "program"
            whole = _with_weights(runner, program, outline, path.parent)
            _write(kind, whole, function, flags, path)
        stack.callback(forget, str(path))
        return str(path)

    def ask(action: str, call: Call, *more: object) -> tuple[values.Array, ...]:
        given = [array for array in values.arrays_of(call.inputs) if array is not None]
        types = entry.types if outline and (entry := find_entry(outline, call.function)) else []
        inputs = [t.holding(array).array for t, array in zip(types, given, strict=True)]
        return tuple(worker.ask(action, prepare(call.function, call.flags), inputs, *more))

    def evaluate(call: Call) -> Outcome:
        try:
            return Passed(ran=True, outputs=ask("run", call), notes=(note,))
        except (RefusedError, ValueError) as error:
            return cannot_run(Stage.RUN, Cause.BAD_INPUT, str(error))

    def precisely(call: Call, seed: int | None, coarsest: str) -> tuple[values.Array, ...]:
        with contextlib.suppress(RefusedError):
            return ask("precisely", call, seed, coarsest)
        return ()

    with contextlib.ExitStack() as stack:
        yield evaluate if kind.reads_mlir else Precise(evaluate, precisely)


def _with_weights(runner: Runner, program: Path, outline: Module | None, folder: Path) -> Module:
    """The outline if it lacks no constant's values, else the program read again."""
    named = re.findall(r"dense_resource<(.*?)>", outline.text if outline else "")
    if outline and set(named) <= outline.resources.get("builtin", {}).keys():
        return outline
    if whole := runner.read(program, Command(COMPILER), folder / "generic.mlir"):
        return whole
    raise RefusedError(f"{runner.toolchain.description} cannot print the program")


def _write(
    kind: FrameworkKind, module: Module, function: str | None, flags: tuple[str, ...], path: Path
) -> None:
    if not kind.reads_mlir:
        messages.write(path, graph_of(module, function, run_flags=flags))
        return
    entry = find_entry(module, function)
    if entry and entry.function.symbol != "main":  # XLA runs no other.
        others = {op: () for op in module.root.children() if op.symbol == "main"}
        main = entry.function.changing({"sym_name": '"main"'})
        module = module.with_root(module.root.replacing({**others, entry.function: [main]}))
    module.write(path)


FRAMEWORK_REFERENCES = tuple(
    ReferenceKind(kind.name, kind.name, partial(_choose, kind), partial(_evaluating, kind))
    for kind in FRAMEWORKS
)
