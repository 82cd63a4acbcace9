"""IREE as a project."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import ClassVar

from triage.core.case import Command
from triage.core.outcome import Frame
from triage.projects.interface import MovedSubmodule, Phases, Project, Runtime
from triage.projects.iree import cache, calls, checkout, dumps, find, ports, releases, targets
from triage.projects.iree import tools as iree_tools
from triage.projects.iree.devices import gpu_for
from triage.projects.iree.releases import versions_in
from triage.projects.iree.toolchain import COMPILER_PROJECTS, RUNTIME_PROJECTS
from triage.projects.iree.tools import COMPILER, INPUT_TYPE, OLD_COMPILERS, OPTIMIZER
from triage.projects.iree.translate import suggest, translate
from triage.projects.releases import DEFAULT_DOWNLOADS, Downloads, Release, Releases
from triage.projects.toolchain import Toolchain
from triage.system.errors import TriageError

_MOST_READ = 64 << 20
_COMMIT_IN_BANNER = re.compile(r"IREE compiler version \S+ @ ([0-9a-f]{7,40})")
_FRONT_END_OP = re.compile(rb'= "?(stablehlo|mhlo|tosa|tm_tensor)\.\w')
# The release of May 2023 has `auto` already, but crashes with it.
_DETECTS_INPUT_SINCE = date(2023, 8, 1)


class IreeReleases(Releases):
    repository = checkout.URL
    nightly_page = cache.NIGHTLY_LINKS
    nightlies = staticmethod(cache.nightlies)
    all = staticmethod(releases.all_releases)
    resolve = staticmethod(find.resolve)
    is_cached = staticmethod(find.is_cached)
    pip_version = staticmethod(find.pip_version)
    by_version = staticmethod(releases.by_version)
    age_key = staticmethod(releases.age_key)
    build_date = staticmethod(releases.build_date)

    def commit_of(self, toolchain: Toolchain) -> str:
        printed = _COMMIT_IN_BANNER.search(toolchain.banner())
        return printed[1] if printed else ""

    def dumped_by(self, frames: Sequence[Frame]) -> list[Release]:
        return dumps.releases_matching(frames) if frames else []


class Iree(Project):
    name = "IREE"
    tools = rf"{COMPILER}|iree(?:-[\w-]+)?-opt"
    tools_in_reports = rf"{'|'.join((COMPILER, *OLD_COMPILERS))}|iree(?:-dialects)?-opt"
    issue_template = "iree_issue.md"
    packages: ClassVar = {"iree": (*COMPILER_PROJECTS, RUNTIME_PROJECTS[0], "iree-turbine")}
    compiler = COMPILER
    level_flag = iree_tools.OPT_LEVEL
    simplest_program = iree_tools.SIMPLEST_PROGRAM
    target_of = staticmethod(targets.target_of)
    is_about_targets = staticmethod(targets.is_about_targets)
    is_needed_by_target = staticmethod(targets.is_needed_by_target)
    targets = targets.TARGETS
    makes_module = staticmethod(iree_tools.makes_module)
    versions_in = staticmethod(versions_in)
    meant_flag = staticmethod(suggest)
    fitted = staticmethod(translate)
    ports = staticmethod(ports.ports)
    releases: Releases = IreeReleases()
    phases: Phases = Phases(iree_tools.COMPILE_FROM, iree_tools.COMPILE_TO, iree_tools.PHASE_FLAGS)
    runtime: Runtime = Runtime(
        benchmarker=iree_tools.BENCHMARKER,
        device_flag=calls.DEVICE,
        command_of=calls.command_of,
        without_device=calls.without_device,
        stated_tolerance=calls.stated_tolerance,
        gpu_for=gpu_for,
        dispatch_in=iree_tools.dispatch_in,
    )

    def owns(self, tool: str) -> bool:
        return super().owns(tool) or tool in OLD_COMPILERS

    def at_hand(self, tool_as_typed: str) -> Toolchain:
        return find.for_typed(tool_as_typed)

    def installed(self, tool: str, versions: Sequence[str] = ()) -> Toolchain:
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

    def input_flag(self, command: Command, program: Path, toolchain: Toolchain) -> str | None:
        built = releases.build_date(toolchain.version)
        is_named = command.value(INPUT_TYPE) not in (None, "auto")
        if command.tool != COMPILER or is_named or not built or built >= _DETECTS_INPUT_SINCE:
            return None
        with program.open("rb") as file:
            found = _FRONT_END_OP.search(file.read(_MOST_READ))
        return f"{INPUT_TYPE}={found[1].decode()}" if found else None

    def check_clone(self, folder: Path) -> None:
        checkout.Checkout(folder).check()

    def moved_submodules(self, clone: Path, older: str, newer: str) -> list[MovedSubmodule]:
        return checkout.Checkout(clone).moved_submodules(older, newer)

    def printer(self, tool: str) -> str:
        return OPTIMIZER if tool == COMPILER else tool
