"""IR that is handed over in its framework's own format too."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from triage.model.case import ToolCase
from triage.reduction.forms.ir import generic_form
from triage.reduction.problem import Form, Problem
from triage.references.frameworks.checking import export
from triage.references.frameworks.worker import Worker


@dataclass(frozen=True)
class ExportedForm(Form[Any, ToolCase]):
    """The form `ir`, whose presentations also get a model file."""

    ir: Form[Any, ToolCase]
    worker: Worker
    suffix: str

    def realize(self, candidate: Any, case: ToolCase, folder: Path) -> ToolCase:
        return self.ir.realize(candidate, case, folder)

    def presentations(self, problem: Problem[Any, ToolCase], candidate: Any) -> Iterator[ToolCase]:
        for case in self.ir.presentations(problem, candidate):
            # From the very text, whose arguments may have been put in another order.
            module = generic_form(problem.runner, case)
            target = case.program.with_suffix(self.suffix)
            yield replace(case, model=export(self.worker, module, target) if module else None)
