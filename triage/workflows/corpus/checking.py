"""One recorded case on one toolchain and target."""

import threading
import time
from dataclasses import replace
from pathlib import Path

from triage import process
from triage.case import COMPILER, Case
from triage.corpus.results import Finding
from triage.errors import TriageError
from triage.failure.likeness import needs_assertions, resembles, shares_a_phrase
from triage.failure.model import RUNAWAYS, Cause, Failure, Kind, Stage
from triage.failure.signature import Signature
from triage.folder.reading import read_case_folder
from triage.folder.record import Record
from triage.pinpoint.trace import trace
from triage.reduction.steadiness import Steadiness
from triage.report.wording import headline, stack_lines, without_folders
from triage.runner import Runner
from triage.toolchain import find
from triage.toolchain.model import Toolchain
from triage.toolchain.targets import target_named
from triage.toolchain.translate import translate
from triage.workflows.attempts import Attempt, Result, attempt
from triage.workflows.matrix import Variant
from triage.workflows.options import Options
from triage.workflows.scripts import script_runner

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
    except TriageError as error:
        if "--allow-exec" not in error.next_step:
            raise
        return Finding.lacking(error.next_step)
    if not record.failure:
        return Finding.lacking("Only its own test can judge it: run its repro.sh.")
    if lack := _lack(record.case, toolchain, target, options):
        return Finding.lacking(lack)
    options = _within_limits(record, options)
    is_script = record.case.is_script
    runner = script_runner(record.case, options) if is_script else options.runner(toolchain)
    runner = replace(runner, cancel=cancel)
    case = Variant(target_named(target)).of(record.case) if target else record.case
    # Where a runaway is when we stop it is one sample, and differs from run to run.
    sought = record.failure
    sought = replace(sought, pass_name=None) if sought.kind in RUNAWAYS else sought
    for _ in range(Steadiness(Signature.of(sought), *record.rate or ()).tries):
        seen = _attempt(runner, case, sought)
        if seen.result is not Result.PASSES:
            break
    finding = _finding(seen, sought, record.blame.pass_name)
    return replace(finding, seconds=round(time.monotonic() - started, 3))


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


def _attempt(runner: Runner, case: Case, sought: Failure) -> Attempt:
    """Most cases do as they did, and then one call of the compiler tells."""
    if sought.stage is Stage.COMPILE and not case.is_script:
        command, changes = translate(case.compile, runner.toolchain)
        with process.scratch() as folder:
            outcome = runner.compile(case.program, command, folder)
        if not outcome.failure or resembles(sought, outcome.failure):
            result = Result.SAME if outcome.failure else Result.PASSES
            notes = tuple(f"Translated: {change}." for change in changes)
            return Attempt(runner, case, replace(case, compile=command), outcome, result, notes)
    return attempt(runner, case, [sought])


def _finding(seen: Attempt, sought: Failure, blamed: str | None) -> Finding:
    failure, result, notes = seen.failure, seen.result, seen.notes
    if result is Result.PASSES or not failure:
        if needs_assertions(sought) and not seen.runner.toolchain.has_assertions():
            return Finding.lacking("It passes, but this build has no assertions to fail.")
        detail = "ran" if seen.outcome.ran or seen.case.is_script else "compiled"
        return Finding(result.value, detail, notes=notes, ran=seen.outcome.ran)
    if result is Result.DIFFERENT and _is_reworded(seen, sought, blamed):
        result, notes = Result.SAME, (*notes, "The message is worded differently.")
    lines = [without_folders(failure.excerpt), *stack_lines(failure)]
    return Finding(
        result.value,
        headline(failure),
        "" if result is Result.SAME else "\n".join(lines).strip(),
        notes,
        ran=seen.outcome.ran,
        unsupported=failure.kind is Kind.NOT_STARTED and failure.cause in _LACKS,
    )


def _is_reworded(seen: Attempt, sought: Failure, blamed: str | None) -> bool:
    if not (blamed and seen.failure and shares_a_phrase(sought, seen.failure)):
        return False
    return (
        trace(seen.runner, seen.case.program, seen.case.compile, seen.failure).pass_name == blamed
    )
