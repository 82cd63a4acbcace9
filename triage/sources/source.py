"""What every kind of SOURCE is read into."""

from dataclasses import dataclass
from pathlib import Path

from triage.core.case import Script, ToolCase
from triage.core.failure.model import Failure
from triage.execution.gate import STRANGER, Trust
from triage.projects.releases import VersionClues


@dataclass(frozen=True)
class Source:
    """The cases that a report, a test or a command gives, and what else it tells."""

    cases: tuple[ToolCase, ...] = ()
    """What may fail, the likeliest first."""
    controls: tuple[ToolCase, ...] = ()
    """What the report says works."""
    claimed: tuple[Failure, ...] = ()
    version: VersionClues | None = None
    """What a report tells of its release. None: use the toolchain at hand."""
    works_on: tuple[str, ...] = ()
    """The versions on which the report says that it works."""
    fixed_in: tuple[str, ...] = ()
    """The versions in which the report says that it is fixed."""
    changed_between: bool = False
    """Whether the report says that something is not the same on two versions."""
    words: str = ""
    """The report's words outside its IR and the errors in `claimed`, to look for ours in."""
    spare_ir: tuple[str, ...] = ()
    """All the report's blocks of IR and aliases, from which a block may be completed."""
    broken_install: tuple[str, ...] = ()
    """What is wrong with the reporter's installation, and its cure."""
    typed_tool: str | None = None
    """The tool as the user typed it, path and all."""
    script: Script | None = None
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
