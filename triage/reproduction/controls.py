"""Runs what a report says works: other flags, other programs and other releases."""

from collections.abc import Iterator

from triage.core.case import Case, ToolCase
from triage.reproduction import guesses
from triage.reproduction.attempts import Attempt, Occurrence, Result, repeat
from triage.reproduction.search import Search, release_if_available
from triage.reproduction.versions import working_versions
from triage.sources.text.reported_outcome import ReportedOutcome

_CURES = (ReportedOutcome.GOOD, ReportedOutcome.CAUSE)
_MOST_CONTROLS = 3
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
    return guesses.difference(failing.original, working.original)


def run_controls(state: Search, seen: Occurrence[Case]) -> Iterator[Attempt]:
    """Runs the commands and the releases that the report says work."""
    controls, case = list(state.source.controls), seen.original
    if isinstance(case, ToolCase):
        cures = (each for each in state.source.flags if each.reported in _CURES)
        controls += (guesses.toggled(case, each, seen.runner.toolchain) for each in cures)
    for control in [each for each in dict.fromkeys(controls) if each != case][:_MOST_CONTROLS]:
        yield repeat(seen, seen.runner, control)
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
