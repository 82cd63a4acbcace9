"""One recorded case on one toolchain and target."""

import time
from dataclasses import replace
from pathlib import Path

from triage.core.case import Build, Case, ScriptCase
from triage.core.kinds.crash import needs_assertions
from triage.core.kinds.table import headline, stack_lines
from triage.core.outcome import Cause, Failure
from triage.corpus.results import CaseResult
from triage.execution.gate import Trust
from triage.execution.options import Options
from triage.projects.table import project_of
from triage.projects.toolchain import Toolchain
from triage.reproduction.attempts import Attempt, Result, look_for
from triage.reproduction.flakiness import tries_for
from triage.reproduction.scripts import script_runner
from triage.reproduction.variants import Variant
from triage.sources.folder.reading import read_case_folder
from triage.sources.folder.record import Record
from triage.system.errors import NeedsConsentError, TriageError
from triage.system.privacy import without_folders

STEP_SECONDS = 60
"""A reduced case that takes longer has begun to hang."""
_LACKS = (Cause.NO_DEVICE, Cause.NO_TOOL, Cause.MISSING_PACKAGE, Cause.MACHINE)


def check(folder: Path, toolchain: Toolchain, target: str | None, options: Options) -> CaseResult:
    """Runs the case for its recorded failure. Raises `TriageError` if the folder cannot run."""
    started = time.monotonic()
    try:
        record = read_case_folder(folder, allow_exec=options.allow_exec)
    except NeedsConsentError as error:
        return CaseResult.lacking(without_folders(str(error)))
    if not record.failure:
        return CaseResult.lacking("Only its own test can judge it: run its repro.sh.")
    if lack := _lack(record.case, toolchain, target, options):
        return CaseResult.lacking(lack)
    trust = Trust(has_consent=options.allow_exec, folder=folder)
    options = replace(_within_limits(record, options), trust=trust)
    case, sought, runner = record.case, record.failure, options.runner(toolchain)
    if isinstance(case, ScriptCase):
        runner = script_runner(case, options)
    elif target:
        case = Variant(project_of(case.command.tool).target_named(target)).of(case)
    seen = look_for(sought, runner, case, lambda: record.blame.pass_name, tries_for(record.rate))
    if record.lacks and seen.result is not Result.SAME:
        return CaseResult.lacking(record.lacks[0])
    return replace(_finding(seen, sought), seconds=round(time.monotonic() - started, 3))


def _lack(case: Case, toolchain: Toolchain, target: str | None, options: Options) -> str | None:
    project = project_of(tool := case.command.tool)
    is_script = isinstance(case, ScriptCase)
    if is_script and toolchain.folder != project.installed(project.compiler).folder:
        return "A script runs on the packages of its interpreter (--python), not on a toolchain."
    if target and tool != project.compiler:
        return f"{tool} has no targets."
    if case.call and isinstance(build := case.call.reference, Build) and build.toolchain:
        try:
            project.resolve(build.toolchain, tool, options.downloads)
        except TriageError as error:
            return f"Its reference is missing. {error}"
    return None


def _within_limits(record: Record, options: Options) -> Options:
    return replace(
        options,
        timeout=options.timeout or record.limits.seconds or STEP_SECONDS,
        memory=options.memory or record.limits.memory,
        cpu_seconds=record.limits.cpu_seconds,
        rtol=record.tolerance.rtol,
        atol=record.tolerance.atol,
    )


def _finding(seen: Attempt, sought: Failure) -> CaseResult:
    failure, result, notes = seen.failure, seen.result, seen.notes
    if result is Result.PASSES or not failure:
        if needs_assertions(sought) and not seen.runner.toolchain.has_assertions():
            return CaseResult.lacking("It passes, but this build has no assertions to fail.")
        detail = "ran" if seen.outcome.ran else "compiled"
        return CaseResult(result.value, detail, notes=notes, ran=seen.outcome.ran)
    lines = [without_folders(failure.excerpt), *stack_lines(failure)]
    return CaseResult(
        result.value,
        headline(failure),
        "" if result is Result.SAME else "\n".join(lines).strip(),
        notes,
        ran=seen.outcome.ran,
        unsupported=failure.cause in _LACKS,
    )
