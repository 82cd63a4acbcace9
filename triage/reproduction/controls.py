"""Runs what a report says works: other flags, other programs and other releases."""

from collections.abc import Iterator

from triage.core.case import Case
from triage.projects.table import runtime_of
from triage.reproduction.attempts import Attempt, Occurrence, Result, repeat
from triage.reproduction.search import Search, release_if_available
from triage.reproduction.versions import working_versions

_MOST_WORKING_RELEASES = 2
_SEEN = {
    Result.PASSES: "and so it did here",
    Result.SAME: "but here it failed the same way",
    Result.DIFFERENT: "but here it failed in another way",
    Result.CANNOT_RUN: "which could not be checked here",
}


def difference(failing: Attempt, working: Attempt) -> str:
    """What a run that is said to work does otherwise."""
    if failing.version != working.version:
        return f"on {working.version}"
    bad, good = failing.original, working.original
    flags = [_flags_of(bad), _flags_of(good)]
    parts = [f"with {good.origin}"] if good.program != bad.program else []
    if removed := [flag for flag in flags[0] if flag not in flags[1]]:
        parts.append(f"without {' '.join(removed)}")
    if added := [flag for flag in flags[1] if flag not in flags[0]]:
        parts.append(f"with {' '.join(added)}")
    return ", ".join(parts) or "with the same command"


def _flags_of(case: Case) -> tuple[str, ...]:
    running = runtime_of(case.command.tool).command_of(case.call).flags if case.call else ()
    return (*case.command.flags, *running)


def run_controls(state: Search, seen: Occurrence[Case]) -> Iterator[Attempt]:
    """Runs the commands and the releases that the report says work."""
    yield from (repeat(seen, seen.runner, control) for control in state.source.controls)
    versions = [v for v in working_versions(state.source) if v != seen.runner.toolchain.version]
    for version in versions[:_MOST_WORKING_RELEASES]:
        if toolchain := release_if_available(state, version):
            state.options.progress(f"running it on {toolchain.description}")
            yield repeat(seen, state.options.runner(toolchain))


def what_works(state: Search) -> Iterator[str]:
    """A sentence on each of those runs, for the issue."""
    if state.found and (seen := state.found.occurrence):
        for run in run_controls(state, seen):
            said = f"The report says that the original works {difference(state.found, run)}"
            yield f"{said}, {_SEEN[run.result]}."
