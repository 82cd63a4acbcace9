"""What can I change to get on?"""

import time
from dataclasses import dataclass, replace

from triage.core.case import ToolCase
from triage.diagnosis.workarounds.search import Findings, Workaround, search_changes
from triage.execution.options import DEFAULT_OPTIONS, Options
from triage.projects.iree.tools import COMPILER
from triage.reproduction.attempts import Occurrence
from triage.reproduction.plain import as_one_command
from triage.reproduction.search import search
from triage.reproduction.sources import SourceName, open_source
from triage.reproduction.verdicts import failing_ir
from triage.system.errors import OutOfTimeError, TriageError
from triage.system.progress import with_heartbeat


@dataclass(frozen=True)
class Workarounds:
    """The answer of `workaround`: the least change first. `tried` counts all the changes."""

    seen: Occurrence[ToolCase]
    found: tuple[Workaround, ...]
    notes: tuple[str, ...]
    tried: int
    finished: bool
    seconds: float


def workaround(
    source: SourceName, options: Options = DEFAULT_OPTIONS, *, max_time: float | None = None
) -> Workarounds:
    """Looks for flags, a release or a target with which the source's whole program works."""
    started, findings, finished = time.monotonic(), Findings(), True
    with with_heartbeat(options.progress) as progress:
        options = replace(options, progress=progress, deadline=max_time and started + max_time)
        state = search(*open_source(source, options))
        seen = failing_ir(state)
        seen = as_one_command(seen) if seen.case.before else seen
        if (tool := seen.case.command.tool) != COMPILER:
            raise TriageError(
                f"A workaround is a way to get a module, and {tool} makes none.",
                f"Give a command of {COMPILER}; `bisect` finds a release without the failure.",
            )
        try:
            search_changes(seen, state.options, findings)
        except OutOfTimeError:
            finished = False
    found = sorted(findings.workarounds, key=lambda each: (each.extent, len(each.changes)))
    notes, seconds = tuple(dict.fromkeys(findings.notes)), time.monotonic() - started
    return Workarounds(seen, tuple(found), notes, findings.tried, finished, seconds)
