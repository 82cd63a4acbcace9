"""Rewrites commands whose flags reach into the program's text, which reduction will not keep."""

from dataclasses import replace

from triage import process
from triage.execution.steps import execute
from triage.kinds.sameness import Sought
from triage.model.case import ToolCase
from triage.pinpoint.reproducer import stored_pipeline
from triage.runner import Runner
from triage.toolchain.splits import SPLIT, splits_of

_REPLAY = "--run-reproducer"
_VERIFY = "--verify-diagnostics"


def simplified(runner: Runner, case: ToolCase, sought: Sought) -> ToolCase:
    """One chunk of a split file, and a pipeline in a flag, provided that it fails the same way."""
    if case.command.has(_REPLAY) and (pipeline := stored_pipeline(case.program)):
        command = case.command.without(_REPLAY).setting(f"--pass-pipeline={pipeline}")
        case = _first_failing(runner, [replace(case, command=command)], sought) or case
    if case.command.has(SPLIT):
        case = _first_failing(runner, _chunks(case), sought) or case
    if case.command.has(_VERIFY):
        plain = replace(case, command=case.command.without(_VERIFY))
        case = _first_failing(runner, [plain], sought) or case
    return case


def _chunks(case: ToolCase) -> list[ToolCase]:
    folder, chunks = process.lasting_scratch(), []
    for index, text in enumerate(splits_of(case.program, case.command)):
        (path := folder / f"{index}.mlir").write_bytes(text)
        chunks.append(replace(case, program=path, command=case.command.without(SPLIT)))
    return chunks


def _first_failing(runner: Runner, cases: list[ToolCase], sought: Sought) -> ToolCase | None:
    return next((c for c in cases if sought.shared_with(execute(runner, c).failure)), None)
