"""IREE as a project."""

from contextlib import suppress
from typing import ClassVar

from triage.core.command import Command
from triage.projects.downloads import DEFAULT_DOWNLOADS, Downloads
from triage.projects.interface import Project
from triage.projects.iree import cache, find, releases
from triage.projects.iree.layout import COMPILER_PROJECTS, RUNTIME_PROJECTS
from triage.projects.iree.tools import COMPILER, OLD_COMPILERS
from triage.projects.iree.translate import translate
from triage.projects.toolchain import Toolchain
from triage.system.errors import TriageError


class Iree(Project):
    name = "IREE"
    tools = rf"{COMPILER}|iree(?:-[\w-]+)?-opt"
    tools_in_reports = rf"{'|'.join((COMPILER, *OLD_COMPILERS))}|iree(?:-dialects)?-opt"
    issue_template = "iree_issue.md"
    packages: ClassVar = {"iree": (*COMPILER_PROJECTS, RUNTIME_PROJECTS[0], "iree-turbine")}
    has_releases = True

    def owns(self, tool: str) -> bool:
        return super().owns(tool) or tool in OLD_COMPILERS

    def at_hand(self, tool_as_typed: str) -> Toolchain:
        return find.for_typed(tool_as_typed)

    def installed(self, tool: str) -> Toolchain:
        with suppress(TriageError):
            if find.installed().launcher(tool):
                return find.installed()
        return self.at_hand(tool)

    def latest(self, tool: str, downloads: Downloads = DEFAULT_DOWNLOADS) -> Toolchain:
        newest = find.latest(downloads)
        return newest if newest.launcher(tool) else self.at_hand(tool)

    def newer_than(self, toolchain: Toolchain, tool: str) -> list[Toolchain]:
        latest = find.newest_here() or toolchain
        latest = latest if latest.launcher(tool) else self.at_hand(tool)
        versions = [each.version for each in releases.all_releases()]
        if toolchain.version not in versions:  # A source build may be of any age.
            return [latest] if latest.folder != toolchain.folder else []
        later = reversed(versions[versions.index(toolchain.version) + 1 :])
        here = (latest if each == latest.version else cache.lookup(each) for each in later)
        return list(filter(None, here))

    def resolve(self, name: str, tool: str, downloads: Downloads) -> Toolchain:
        return find.resolve(name, downloads)

    def fitted(self, command: Command, toolchain: Toolchain) -> tuple[Command, tuple[str, ...]]:
        return translate(command, toolchain)
