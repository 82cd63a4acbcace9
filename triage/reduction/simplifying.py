"""Rewrites commands whose flags reach into the program's text, which reduction will not keep."""

import re
from dataclasses import replace

from triage import process
from triage.execution import execute
from triage.kinds.signature import Signature
from triage.model.case import Case
from triage.pinpoint.reproducer import stored_pipeline
from triage.runner import Runner

_SPLIT = "--split-input-file"
_REPLAY = "--run-reproducer"
_VERIFY = "--verify-diagnostics"


def simplified(runner: Runner, case: Case, signature: Signature) -> Case:
    """One chunk of a split file, and a pipeline in a flag, provided that it fails the same way."""
    if case.compile.has(_REPLAY) and (pipeline := stored_pipeline(case.program)):
        command = case.compile.without(_REPLAY).setting(f"--pass-pipeline={pipeline}")
        case = _first_failing(runner, [replace(case, compile=command)], signature) or case
    if case.compile.has(_SPLIT):
        case = _first_failing(runner, _chunks(case), signature) or case
    if case.compile.has(_VERIFY):
        plain = replace(case, compile=case.compile.without(_VERIFY))
        case = _first_failing(runner, [plain], signature) or case
    return case


def _chunks(case: Case) -> list[Case]:
    marker = re.escape((case.compile.value(_SPLIT) or "// -----").encode())
    folder, chunks = process.lasting_scratch(), []
    for index, text in enumerate(re.split(marker + rb"(?!-)", case.program.read_bytes())):
        (path := folder / f"{index}.mlir").write_bytes(text)
        chunks.append(replace(case, program=path, compile=case.compile.without(_SPLIT)))
    return chunks


def _first_failing(runner: Runner, cases: list[Case], signature: Signature) -> Case | None:
    return next((c for c in cases if signature.shared_with(execute(runner, c).failure)), None)
