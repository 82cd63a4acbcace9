"""`workaround`: finds the changes with which a failing program works."""

import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from triage.core.case import ToolCase
from triage.diagnosis.workarounds.repair import Repairer
from triage.diagnosis.workarounds.search import Workarounds, search_changes
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.projects.iree.tools import COMPILER
from triage.projects.table import toolchain_for
from triage.report.workaround_folder import chosen_folder, written
from triage.reproduction.plain import as_one_command
from triage.reproduction.search import search_with_avoided
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import failing, failing_ir
from triage.sources.models.importing import frontend_for, model_of
from triage.sources.source import Source
from triage.system.errors import OutOfTimeError, TriageError


def workaround(
    source: SourceName,
    options: Options = DEFAULT_OPTIONS,
    *,
    output: Path | None = None,
    max_time: float | None = None,
) -> Workarounds:
    """Looks for flags, a repair, a release or a target with which the whole program works.

    The least change comes first.
    """
    started = time.monotonic()
    chosen_folder(output, "")  # A refusal comes before the work.
    with options.running(max_time) as options:
        state = search_with_avoided(*open_source(source, options))
        model = model_of((seen := failing(state)).case)
        in_ir = seen.of_ir() if model else failing_ir(state)
        in_ir = as_one_command(in_ir) if in_ir and in_ir.case.before else in_ir
        if in_ir and (tool := in_ir.case.command.tool) != COMPILER:
            raise TriageError(
                f"A workaround is a way to get a module, and {tool} makes none.",
                f"Give a command of {COMPILER}; `bisect` finds a release without the failure.",
            )

        if not in_ir:  # The importer's script has no compiler.
            toolchain = toolchain_for(COMPILER, options.toolchain, options.downloads)
            seen = replace(seen, runner=state.options.runner(toolchain))

        def case_of(other: Path) -> ToolCase | None:
            return next(iter(open_source(_with_model(source, other), options)[0].cases), None)

        answer = Workarounds(seen, chosen_folder(output, state.source.name))
        with suppress(OutOfTimeError):
            if model:
                Repairer(model, state.options, answer).run(case_of)
            if in_ir:
                search_changes(in_ir, state.options, answer)
            answer.finished = True
    in_order = sorted(answer.found, key=lambda each: (each.extent, len(each.changes)))
    answer.found = [written(each, answer.folder) for each in in_order]
    answer.notes, answer.seconds = list(dict.fromkeys(answer.notes)), time.monotonic() - started
    return answer


def _with_model(source: SourceName, model: Path) -> SourceName:
    """The source with this model in the place of its own."""
    if isinstance(source, str | os.PathLike | Source):
        return model
    return [str(model) if frontend_for(word) else word for word in source]
