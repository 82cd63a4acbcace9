"""What a project is: whose tools a case runs, where they are, and how its bugs are filed."""

import difflib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from triage.core.case import Call, Command, Tolerance, Verbatim
from triage.projects.lookup import numbered_on_path, on_path, which
from triage.projects.releases import DEFAULT_DOWNLOADS, Downloads, Releases
from triage.projects.toolchain import VERSION_SUFFIX, Toolchain, ask, is_executable, tool_at
from triage.system.errors import TriageError

TOOL_FOLDERS = ("", "tools", "bin")
_LLVM_VERSION = re.compile(r"LLVM version (\S+)")


@dataclass(frozen=True)
class Target:
    """A backend to compile for. Its flags are the newest, and `fitted` suits them to a release."""

    name: str
    flags: tuple[str, ...]
    driver: str
    aliases: tuple[str, ...] = ()
    architecture_flag: str | None = None
    default_architecture: str | None = None
    """One for which every release can compile. A card of this machine's takes its place."""

    def own_architecture(self) -> str | None:
        """The architecture of the card that is here, or else the default."""
        return self.default_architecture

    def applied_to(self, command: Command, architecture: str | None = None) -> Command:
        """`command` compiling for this target alone."""
        return command.setting(*self.flags)


@dataclass(frozen=True)
class Phases:
    """The capability to run only a part of the compiler's pipeline."""

    start_flag: str
    stop_flag: str
    """Each takes the name of a phase."""
    flags: tuple[str, ...]
    """All flags that choose a part."""


@dataclass(frozen=True)
class Runtime:
    """The capability to run what the compiler makes."""

    benchmarker: str
    device_flag: str
    command_of: Callable[[Call], Command]
    without_device: Callable[[Call], Call]
    stated_tolerance: Callable[[Verbatim], Tolerance | None]
    gpu_for: Callable[[Command, Call | None], str | None]
    """The driver of the GPU that a compile command's module is called on, if any."""
    dispatch_in: Callable[[str], str | None]
    """The first name of a dispatch in a log or a stack."""


@dataclass(frozen=True)
class Port:
    """IR in another release's syntax, with a note on each change."""

    text: str
    notes: tuple[str, ...]


@dataclass(frozen=True)
class MovedSubmodule:
    """Another project's commits that came in between two commits of this one."""

    name: str
    commits: str
    """As `older..newer`."""
    url: str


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
    version_pattern = r"(?i:llvm|mlir)(?:org|-opt| version)?\W{1,3}(?P<version>[12]\d(?:\.\d+)*)\b"
    """How a report names one of its versions."""
    compiler = ""
    """The tool that takes a target."""
    targets: tuple[Target, ...] = ()
    """The first is the default."""
    level_flag = ""
    """The compiler's flag for the optimization level."""
    simplest_program = ""
    """One that every target compiles."""
    # Capabilities, which a project need not have.
    releases: Releases | None = None
    phases: Phases | None = None
    runtime: Runtime | None = None

    def owns(self, tool: str) -> bool:
        return bool(self.tools and re.fullmatch(self.tools, tool))

    def at_hand(self, tool_as_typed: str) -> Toolchain:
        """The toolchain that the user's shell would run this tool from."""
        return _around(tool_at(tool_as_typed), on_path(tool_as_typed))

    def versions_in(self, text: str) -> Iterator[tuple[str, int]]:
        """Each version of this project that the text names, with its position."""
        found = re.finditer(self.version_pattern, text)
        return ((each["version"], each.start("version")) for each in found)

    def installed(self, tool: str, versions: Sequence[str] = ()) -> Toolchain:
        """The toolchain for a source that names no tool's path, of one of `versions` if it can be.

        Distributions put the major version after a tool's name, as in `mlir-opt-19`.
        """
        plain = VERSION_SUFFIX.sub("", tool)
        reported = [f"{plain}-{version.partition('.')[0]}" for version in versions]
        names = [*reported, tool, plain, *numbered_on_path(plain)]
        return _around(tool, on_path(next(filter(which, names), tool)))

    def latest(self, tool: str, downloads: Downloads = DEFAULT_DOWNLOADS) -> Toolchain:
        """The newest toolchain that can be had."""
        if self.releases:
            return self.releases.resolve(self.releases.all()[-1].version, downloads)
        return self.installed(tool)

    def newer_than(self, toolchain: Toolchain, tool: str) -> list[Toolchain]:
        """The releases that are here and may have a fix which `toolchain` lacks, newest first."""
        return []

    def resolve(self, name: str, tool: str, downloads: Downloads) -> Toolchain:
        """The toolchain that `--toolchain` names."""
        if self.releases and (version := self.releases.pip_version(name)):
            return self.releases.resolve(version, downloads)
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

    def check_clone(self, folder: Path) -> None:
        """Raises unless the folder is a clone of the project in which to look up its source."""
        raise TriageError(f"The source of {self.name} cannot be searched.", "Leave --checkout out.")

    def moved_submodules(self, clone: Path, older: str, newer: str) -> list[MovedSubmodule]:
        """The compilers that this one is built on, where they differ between two commits."""
        return []

    def meant_flag(self, flag: str, toolchain: Toolchain, tool: str) -> str | None:
        """The name of the known flag that an unknown one most likely means."""
        close = difflib.get_close_matches(flag[:200], sorted(toolchain.known_flags(tool)), 1, 0.8)
        return next((name for name in close if name != flag), None)

    def ports(self, text: str) -> Iterable[Port]:
        """The IR as other releases would write it, the likeliest first."""
        return ()

    def input_flag(self, command: Command, program: Path, toolchain: Toolchain) -> str | None:
        """The flag that names the program's dialect, if this toolchain must be told it."""
        return None

    def printer(self, tool: str) -> str:
        """The tool that only parses and prints what `tool` reads."""
        return tool.replace("-translate", "-opt")

    def makes_module(self, command: Command) -> bool:
        """Whether the command's output can be run."""
        return False

    def stopping_at(self, phase: str | None) -> tuple[str, ...]:
        """The flag that makes this the last phase to run, if there is such a flag."""
        return (f"{self.phases.stop_flag}={phase}",) if self.phases and phase else ()

    def target_named(self, name: str) -> Target:
        """The target of that name or alias. It raises for any other name."""
        if named := [each for each in self.targets if name in (each.name, *each.aliases)]:
            return named[0]
        known = ", ".join(target.name for target in self.targets)
        raise TriageError(f"{name!r} is not a target.", f"Choose from {known}.")

    def target_of(self, command: Command) -> Target | None:
        """The first target that a command names."""
        return None

    def is_about_targets(self, flag: str) -> bool:
        """Whether the flag chooses a target, or is a setting of one."""
        return False

    def is_needed_by_target(self, flag: str) -> bool:
        """Whether even a correct program fails to compile without it."""
        return False


def tools_in(name: str) -> list[str]:
    """The names of the programs in the folder that `--toolchain` names, or of that file."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises for an unknown user)
    files = [path, *(file for inner in TOOL_FOLDERS for file in (path / inner).glob("*-*"))]
    return [tool_at(file) for file in files if is_executable(file)]


def _around(tool: str, executable: Path) -> Toolchain:
    found = _LLVM_VERSION.search(ask(str(executable), "--version"))
    version, named = (found[1], f"{tool} {found[1]}") if found else ("unknown", tool)
    description = f"{named} in {executable.parent}"
    return Toolchain(version, executable.parent, description, typed=((tool, executable),))
