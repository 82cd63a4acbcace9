"""One recorded case on one toolchain and target."""

import threading
import time
from dataclasses import replace
from pathlib import Path

from triage.corpus.results import Finding
from triage.errors import NeedsConsentError, TriageError
from triage.failure.model import Cause, Failure, Kind
from triage.folder.reading import read_case_folder
from triage.folder.record import Record
from triage.kinds.likeness import needs_assertions
from triage.kinds.signature import Signature
from triage.kinds.wording import headline, stack_lines, without_folders
from triage.model.case import COMPILER, Case
from triage.options import Options
from triage.projects.iree import find
from triage.projects.iree.targets import target_named
from triage.reproduction.attempts import Attempt, Result, look_for
from triage.reproduction.flakiness import Steadiness
from triage.reproduction.scripts import script_runner
from triage.toolchain.model import Toolchain
from triage.workflows.matrix import Variant

STEP_SECONDS = 60
"""A reduced case that takes longer has begun to hang."""
_LACKS = (Cause.NO_DEVICE, Cause.NO_TOOL, Cause.MISSING_PACKAGE)


def check(
    folder: Path,
    toolchain: Toolchain,
    target: str | None,
    options: Options,
    cancel: threading.Event | None = None,
) -> Finding:
    """Raises `TriageError` if the folder is not fit to run."""
    started = time.monotonic()
    try:
        record = read_case_folder(folder, allow_exec=options.allow_exec)
    except NeedsConsentError as error:
        return Finding.lacking(without_folders(str(error)))
    if not record.failure:
        return Finding.lacking("Only its own test can judge it: run its repro.sh.")
    if lack := _lack(record.case, toolchain, target, options):
        return Finding.lacking(lack)
    options = _within_limits(record, options)
    is_script = record.case.is_script
    runner = script_runner(record.case, options) if is_script else options.runner(toolchain)
    runner = replace(runner, cancel=cancel)
    case = Variant(target_named(target)).of(record.case) if target else record.case
    sought = record.failure
    for _ in range(Steadiness(Signature.of(sought), *record.rate or ()).tries):
        seen = look_for(sought, runner, case, lambda: record.blame.pass_name)
        if seen.result is not Result.PASSES:
            break
    return replace(_finding(seen, sought), seconds=round(time.monotonic() - started, 3))


def _lack(case: Case, toolchain: Toolchain, target: str | None, options: Options) -> str | None:
    if case.is_script and toolchain.folder != find.installed().folder:
        return "A script runs on the packages of its interpreter (--python), not on a toolchain."
    if target and case.compile.tool != COMPILER:
        return f"{case.compile.tool} has no targets."
    if case.reference and case.reference.toolchain:
        try:
            find.resolve(case.reference.toolchain, options.downloads)
        except TriageError as error:
            return f"Its reference is missing. {error}"
    return None


def _within_limits(record: Record, options: Options) -> Options:
    return replace(
        options,
        timeout=options.timeout or record.limits.seconds or STEP_SECONDS,
        memory=options.memory or record.limits.memory,
        rtol=record.tolerance.rtol,
        atol=record.tolerance.atol,
    )


def _finding(seen: Attempt, sought: Failure) -> Finding:
    failure, result, notes = seen.failure, seen.result, seen.notes
    if result is Result.PASSES or not failure:
        if needs_assertions(sought) and not seen.runner.toolchain.has_assertions():
            return Finding.lacking("It passes, but this build has no assertions to fail.")
        detail = "ran" if seen.outcome.ran or seen.case.is_script else "compiled"
        return Finding(result.value, detail, notes=notes, ran=seen.outcome.ran)
    lines = [without_folders(failure.excerpt), *stack_lines(failure)]
    return Finding(
        result.value,
        headline(failure),
        "" if result is Result.SAME else "\n".join(lines).strip(),
        notes,
        ran=seen.outcome.ran,
        unsupported=failure.kind is Kind.NOT_STARTED and failure.cause in _LACKS,
    )
