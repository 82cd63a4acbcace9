"""What a project is: whose tools a case runs, where they are, and how its bugs are filed."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

from triage.core.command import Command
from triage.projects.downloads import DEFAULT_DOWNLOADS, Downloads
from triage.projects.lookup import on_path
from triage.projects.toolchain import Toolchain, ask, is_executable, tool_at
from triage.system.errors import TriageError

TOOL_FOLDERS = ("", "tools", "bin")
_LLVM_VERSION = re.compile(r"LLVM version (\S+)")


class Project:
    """A project. The defaults suit one whose tools are built on LLVM and have no releases."""

    name: str
    tools = ""
    """A pattern for the tools that read IR, and so can be the command of a case."""
    tools_in_reports = ""
    """A pattern for those that a stranger's report may start."""
    issue_template = script_template = "script_issue.md"
    packages: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """For each module that its scripts import, the distributions whose versions an issue gives."""
    variables: ClassVar[Mapping[str, str]] = {}
    """What its scripts need in their environment to show their errors."""
    has_releases = False
    """Whether other versions can be fetched and tried."""

    def owns(self, tool: str) -> bool:
        return bool(self.tools and re.fullmatch(self.tools, tool))

    def at_hand(self, tool_as_typed: str) -> Toolchain:
        """The toolchain that the user's shell would run this tool from."""
        return _around(tool_at(tool_as_typed), on_path(tool_as_typed))

    def installed(self, tool: str) -> Toolchain:
        """The toolchain for a source that names neither a release nor a tool's path."""
        return self.at_hand(tool)

    def latest(self, tool: str, downloads: Downloads = DEFAULT_DOWNLOADS) -> Toolchain:
        """The newest toolchain that can be had."""
        return self.at_hand(tool)

    def newer_than(self, toolchain: Toolchain, tool: str) -> list[Toolchain]:
        """The releases that are here and may have a fix which `toolchain` lacks, newest first."""
        return []

    def resolve(self, name: str, tool: str, downloads: Downloads) -> Toolchain:
        """The toolchain that `--toolchain` names."""
        path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises for an unknown user)
        folders = (Toolchain("", path / inner, "") for inner in TOOL_FOLDERS)
        places = [path, *(place for each in folders for place in each.places(tool))]
        if not (executable := next(filter(is_executable, places), None)):
            raise TriageError(
                f"The toolchain {name!r} has no {tool}.",
                "Name the build or install folder that has it, or put it on PATH.",
            )
        return _around(tool, executable.resolve())

    def fitted(self, command: Command, toolchain: Toolchain) -> tuple[Command, tuple[str, ...]]:
        """The command as this toolchain spells it, and a note for each change."""
        return command, ()


def _around(tool: str, executable: Path) -> Toolchain:
    found = _LLVM_VERSION.search(ask(str(executable), "--version"))
    version, named = (found[1], f"{tool} {found[1]}") if found else ("unknown", tool)
    description = f"{named} in {executable.parent}"
    return Toolchain(version, executable.parent, description, typed=((tool, executable),))
