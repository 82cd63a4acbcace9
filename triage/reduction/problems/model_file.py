"""The problems whose candidates are model files: an importer's failure, and the user's own test."""

import shutil
import time
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from reducers import model_files
from reducers.model_files import ModelFile
from triage.core.case import Case, ScriptCase
from triage.core.kinds.table import Sought
from triage.core.outcome import Failed
from triage.execution.frameworks.worker import RefusedError, Worker
from triage.execution.runner import Runner
from triage.reduction.problem import CaseOracle, Form, Problem, for_candidates
from triage.sources.models.importing import Frontend, frontend_for, imported
from triage.system import process
from triage.system.errors import TriageError

_NOT_IMPORTED = "// The model beside this file has not been imported.\n"


@dataclass(frozen=True)
class _ModelForm(Form[ModelFile, Any]):
    """Only the case that is handed over is imported, since that takes seconds."""

    frontend: Frontend
    original: Path

    def realize(self, candidate: ModelFile, case: Case, folder: Path) -> Case:
        if candidate.path == self.original:  # It may need the files beside it.
            return case if isinstance(case, ScriptCase) else replace(case, call=None)
        model = shutil.copyfile(candidate.path, folder / f"reduced{self.frontend.suffix}")
        if isinstance(case, ScriptCase):
            script = shutil.copyfile(case.program, folder / case.stored_name)
            return ScriptCase(script, (model.name, *case.arguments[1:]), ((model.name, model),))
        (program := folder / case.stored_name).write_text(_NOT_IMPORTED)
        return replace(case, program=program, call=None, model=model)

    def presentations(
        self, problem: Problem[ModelFile, Any], candidate: ModelFile
    ) -> Iterator[Any]:
        case = problem.to_keep(candidate)
        if isinstance(case, ScriptCase) or not (
            made := imported(self.frontend, case.model, problem.runner)
        ):
            yield case
        else:
            yield replace(case, program=made.program)


def for_import_failure(
    runner: Runner, case: ScriptCase, model: Path, failed: Failed
) -> Problem[ModelFile, Any]:
    from triage.reduction.oracles.script import ScriptOracle  # libcst is slow to import.

    oracle = ScriptOracle(Sought(failed.failure), time.time())
    return for_model_file(for_candidates(runner, failed.seconds), case, model, oracle)


def for_model_file(
    runner: Runner, case: Case, model: Path, oracle: CaseOracle[Any, Any]
) -> Problem[ModelFile, Any]:
    """The problem of dropping nodes from `model`, for as long as `oracle` finds the failure."""
    frontend = frontend_for(model)
    assert frontend
    worker = Worker(frontend.framework, runner)
    try:
        start = ModelFile(model, worker.ask("describe", str(model))["nodes"])
    except RefusedError as error:
        raise TriageError(
            f"{model.name} is not a valid model. {error}", "Export it again."
        ) from error
    schedule = model_files.schedule(partial(_cut, worker, frontend.suffix))
    return Problem(start, schedule, runner, case, _ModelForm(frontend, model), oracle)


def _cut(worker: Worker, suffix: str, model: ModelFile, kept: Sequence[int]) -> ModelFile | None:
    folder = process.lasting_scratch()
    try:
        worker.ask("cut", str(model.path), list(kept), str(path := folder / f"part{suffix}"))
        part = ModelFile(path, worker.ask("describe", str(path))["nodes"])
    except RefusedError:
        return None
    weakref.finalize(part, shutil.rmtree, folder, ignore_errors=True)  # Each may be gigabytes.
    return part
