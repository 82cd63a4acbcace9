"""The problems whose candidates are model files: an importer's failure, and the user's own test."""

import hashlib
import shutil
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from reducers.model import Pass, Schedule, narrowing
from triage.core.case import Case, ScriptCase, ToolCase
from triage.execution.frameworks.worker import RefusedError, Worker
from triage.execution.runner import Runner
from triage.reduction.problem import AnyProblem, CaseOracle, Form, Problem
from triage.sources.models.importing import Frontend, frontend_for, imported
from triage.system import process
from triage.system.errors import TriageError

_NOT_IMPORTED = "// The model beside this file has not been imported.\n"
_PRIVATE = {
    "metadata": "your model's metadata",
    "name": "names from your model",
    "weight": "weights of your model",
    "input": "your model's sample inputs",
}


@dataclass(frozen=True, eq=False)
class ModelFile:
    """A candidate that only its framework can read. `private` is what it holds of the user's.

    Each item is a kind of `_PRIVATE`, and perhaps a key. The original may hold anything.
    """

    path: Path
    nodes: int
    private: tuple[str, ...] = tuple(_PRIVATE)
    is_original: bool = False

    @cached_property
    def size(self) -> tuple[int, ...]:
        return self.nodes, int(self.is_original), len(self.private), self.path.stat().st_size

    @cached_property
    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(item.partition(" ")[0] for item in self.private))

    @property
    def own_data(self) -> list[str]:
        """What it holds that came from the user, each in a few words."""
        if self.is_original:
            return ["your whole model file, with its weights, names and metadata"]
        shapes = [] if "weight" in self.kinds else ["the shapes of any weights, with seeded values"]
        return [*(_PRIVATE[kind] for kind in self.kinds), *shapes]


@dataclass(frozen=True)
class _ModelForm(Form[ModelFile, Any]):
    """Only the case that is handed over is imported, since that takes seconds."""

    frontend: Frontend

    def realize(self, candidate: ModelFile, case: Case, folder: Path) -> Case:
        if candidate.is_original:  # It may need the files beside it.
            return case if isinstance(case, ScriptCase) else replace(case, call=None)
        model = shutil.copyfile(candidate.path, folder / f"reduced{self.frontend.suffix}")
        if isinstance(case, ScriptCase):
            script = shutil.copyfile(case.program, folder / case.stored_name)
            return ScriptCase(script, (model.name, *case.arguments[1:]), ((model.name, model),))
        (program := folder / case.stored_name).write_text(_NOT_IMPORTED)
        return replace(case, program=program, call=None, model=model)

    def presentations(self, problem: AnyProblem, candidate: ModelFile) -> Iterator[Any]:
        case = problem.to_keep(candidate)
        is_ir = isinstance(case, ToolCase)
        made = imported(self.frontend, case.model, problem.runner) if is_ir else None
        yield replace(case, program=made.program) if made else case


def for_model_file(
    runner: Runner, case: Case, model: Path, oracle: CaseOracle[Any, Any]
) -> AnyProblem:
    """The problem of dropping nodes from `model`, for as long as `oracle` finds the failure."""
    frontend = frontend_for(model)
    assert frontend
    worker = Worker(frontend.framework, runner)
    try:
        start = ModelFile(model, worker.ask("describe", str(model))["nodes"], is_original=True)
    except RefusedError as error:
        cause = f"{model.name} is not a valid model. {error}"
        raise TriageError(cause, "Export it again.") from error

    def cut(model: ModelFile, kept: Sequence[int], dropped: Sequence[str]) -> ModelFile | None:
        path = process.lasting_scratch() / f"part{frontend.suffix}"
        try:
            made = worker.ask("cut", str(model.path), list(kept), list(dropped), str(path))
        except RefusedError:
            return None
        part = ModelFile(path, made["nodes"], tuple(made["private"]))
        weakref.finalize(part, shutil.rmtree, path.parent, ignore_errors=True)  # It may be huge.
        return part

    def without_nodes(model: ModelFile, dropped: Sequence[int]) -> ModelFile | None:
        kept = sorted(set(range(model.nodes)) - set(dropped))
        return cut(model, kept, ()) if kept else None

    def without_items(model: ModelFile, dropped: Sequence[str]) -> ModelFile | None:
        return cut(model, range(model.nodes), dropped)

    nodes = Pass("nodes", lambda model: range(model.nodes), without_nodes, narrowing)
    items = Pass("private items", lambda model: model.private, without_items)
    kinds = Pass("private kinds", lambda model: model.kinds, without_items)
    schedule = Schedule([[nodes], [items]], opening=[kinds])
    return Problem(start, schedule, runner, case, _ModelForm(frontend), oracle)
