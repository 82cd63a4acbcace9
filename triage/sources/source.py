"""What every kind of SOURCE is read into."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from triage.core.case import Script, ToolCase
from triage.core.command import Command
from triage.core.failure.model import Failure
from triage.execution.gate import STRANGER, Trust
from triage.projects.interface import Project
from triage.projects.releases import VersionClues
from triage.projects.table import project_importing, project_of
from triage.sources.scripts.workspace import imports_in, text_of
from triage.sources.text.reported_outcome import ReportedOutcome
from triage.sources.text.versions import Role


@dataclass(frozen=True)
class NamedFlags:
    """Flags that a report names together, with the tool that they seem to be for."""

    command: Command
    is_run: bool
    reported: ReportedOutcome


@dataclass(frozen=True)
class Source:
    """The cases that a report, a test or a command gives, and what else it tells."""

    cases: tuple[ToolCase, ...] = ()
    """What may fail, the likeliest first."""
    required: int | None = None
    """How many of them must pass before nothing is said to fail. None: all."""
    is_shown_failing: bool = False
    """Whether a failure is pasted right under the commands of those."""
    flags: tuple[NamedFlags, ...] = ()
    """The flags that a report names outside its commands, to add or to leave out."""
    controls: tuple[ToolCase, ...] = ()
    """What the report says works."""
    claimed: tuple[Failure, ...] = ()
    version: VersionClues | None = None
    """What a report tells of its release. None: use the toolchain at hand."""
    versions: Mapping[str, Role] = field(default_factory=dict)
    """Every version that a report names, and how."""
    words: str = ""
    """The report's text outside its IR and its logged errors, to look for our errors in."""
    quotes: tuple[str, ...] = ()
    """Phrases that the report quotes, which are a claim if the tool has such a message."""
    spare_ir: tuple[str, ...] = ()
    """All the report's blocks of IR and aliases, from which a block may be completed."""
    broken_install: tuple[str, ...] = ()
    """What is wrong with the reporter's installation, and its cure."""
    typed_tool: str | None = None
    """The tool as the user typed it, path and all."""
    script: Script | None = None
    avoided: Callable[[], "Source"] | None = None
    """Gives the source of a failure that was got around in reading this one."""
    fetched: tuple[Path, ...] = ()
    """The files that the report's links and archives gave."""
    notes: tuple[str, ...] = ()
    """What was assumed, repaired or left out while reading."""
    incomplete: tuple[str, ...] = ()
    """The notes on what the cases lack of the reporter's. With any, a pass proves nothing."""
    missing: str | None = None
    """Why there is nothing to run, and what to ask the reporter for."""
    name: str = "case"
    """A file-name stem for what we write."""
    origin: str = ""
    """The file name or URL that was read."""
    is_test: bool = False
    """Whether its cases are the lines of one test, which passes only if each of them does."""
    is_filed: bool = False
    """Whether it is a thread of a tracker, which wants a reply and not a new issue."""
    trust: Trust = STRANGER
    """Who it came from."""
    folder: Path | None = None
    """The case folder, if the source is one."""

    @property
    def tool(self) -> str:
        """The tool that decides the toolchain: as it was typed, else that of the likeliest case."""
        return self.typed_tool or next((case.command.tool for case in self.cases), "")

    @property
    def project(self) -> Project:
        """That of its tool, else that of the packages which its script imports."""
        if self.script and not self.cases:
            return project_importing(name for name, _ in imports_in(text_of(self.script.path)))
        return project_of(self.tool)
