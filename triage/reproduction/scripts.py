"""A script as a SOURCE: it is run once, and gives either ordinary cases or a failure of its own."""

from dataclasses import replace
from pathlib import Path

from triage.core.case import Case, Script, ScriptCase
from triage.core.kinds.table import kind_of
from triage.core.outcome import Failure, Outcome
from triage.execution.options import Options
from triage.execution.runner import Runner
from triage.projects.interface import Project
from triage.projects.releases import Releases
from triage.projects.table import project_importing, project_of
from triage.reproduction.sources import COMPILER_OPTIONS, given
from triage.sources.models.importing import model_of
from triage.sources.scripts.environment import environment
from triage.sources.scripts.replay import Observation, Replay, observe, replay
from triage.sources.scripts.workspace import files_around, imports_of
from triage.sources.source import Source
from triage.system.errors import TriageError


def script_case(source: Source, script: Script) -> ScriptCase:
    """The source's script, with the files that it may use."""
    start = Path.cwd() if script.trusted else script.path.parent
    if not script.trusted and not source.folder and "://" not in source.origin:
        start = Path(source.origin).absolute().parent  # The report's attachments.
    files = dict([*files_around(script.path, start), *script.files])
    return ScriptCase(script.path, script.arguments, tuple(files.items()), script.path.name)


def project_of_case(case: Case) -> Project:
    """That of its tool, or for a script that of the packages which it imports."""
    if isinstance(case, ScriptCase):
        return project_importing(name for name, _ in imports_of(case))
    return project_of(case.command.tool)


def script_runner(case: Case, options: Options) -> Runner:
    """The runner for the interpreter in `--python`, with the release in `--toolchain`."""
    runner = options.runner(environment(options.python, case))
    releases = project_of_case(case).releases
    if options.toolchain and releases and releases.are_packages:
        if not (version := releases.pip_version(options.toolchain)):
            raise TriageError(
                f"--toolchain {options.toolchain} is no release that a script can be run on.",
                "For a build of your own, give its interpreter to --python.",
            )
        return on_release(runner, case, releases, version)
    return runner


def on_release(runner: Runner, case: Case, releases: Releases, version: str) -> Runner:
    """The runner with that release, which is fetched unless a script's interpreter has it."""
    if not isinstance(case, ScriptCase):
        return replace(runner, toolchain=releases.resolve(version, runner.downloads))
    if (own := environment(runner.python, case)).version != version:
        own = environment(runner.python, case, releases.resolve(version, runner.downloads).folder)
    return replace(runner, toolchain=own)


def run_once(
    case: ScriptCase, runner: Runner, options: Options
) -> tuple[Outcome, Replay | None, tuple[str, ...]]:
    """Runs the script while noting what it gives to IREE, and replays that without it.

    Gives its outcome, the replay if it stands for the script, and notes.
    """
    options.progress(f"running {case.origin} on {runner.toolchain.description}")
    seen = observe(runner, case)
    options.progress(f"looking at what the script did on {runner.toolchain.version}")
    replayed = replay(seen, runner)
    notes = _audit_notes(seen, options)
    if replayed:
        notes += ("The IR, the flags and any inputs were captured from the script.",)
        if replayed.failure and not seen.outcome.failure:
            notes += ("The script itself goes on after this failure, and exits 0.",)
    elif seen.outcome.failure and seen.of("tool", "api"):
        notes += ("What the script gives to IREE does not fail by itself, so it stays a script.",)
    if not replayed:
        refuse_compiler_options(case, options)
    return seen.outcome, replayed, notes


def refuse_compiler_options(case: ScriptCase, options: Options) -> None:
    """Raises if an option was given that cannot act on a case which stays a script."""
    if not model_of(case) and (option := given(options, COMPILER_OPTIONS)):
        raise TriageError(
            f"{option} cannot act on {case.origin}, since no IR was captured from it.",
            "Leave it out, or make that change in the script.",
        )


def findings_on(
    runner: Runner, case: ScriptCase, failure: Failure, options: Options
) -> tuple[str, ...]:
    """What the audit says of the library that the failure is about, which takes another run."""
    is_wanted = kind_of(failure).is_about_a_library(failure)
    return _audit_notes(observe(runner, case), options) if is_wanted else ()


def _audit_notes(seen: Observation, options: Options) -> tuple[str, ...]:
    if not (failure := seen.outcome.failure) or not kind_of(failure).is_about_a_library(failure):
        return ()
    from triage.sources.scripts import library_audit  # Slow to import, and seldom needed.

    return library_audit.audit_notes(seen, failure, options.python)
