"""A compiler and its runtime, as folders of native tools."""

import functools
import mmap
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

from triage import host, process
from triage.model.case import COMPILER, OPTIMIZER
from triage.projects.iree import renames
from triage.toolchain.libraries import own_libraries

_TOOL_NAME = re.compile(r"ireec|iree-[\w-]+|[\w-]+-opt(-[\d.]+)?")
_RUNTIME_TOOL = re.compile(r"iree-(run|benchmark|check|dump)-module")
# Deeper lines of LLVM's help are the options of a pass. The runtime comments some flags out.
_FLAG_IN_HELP = re.compile(r"^(?: {0,6}|# )--?(\w[\w.+-]*)", re.MULTILINE)
_OPT_SHIM = Path(__file__).with_name("opt_shim.py")
_ANSWER_LIMITS = process.Limits(seconds=10, output=16 << 20)


@dataclass(frozen=True)
class Toolchain:
    """`version` is the pip version, or for a source build what `--version` tells.

    `folder` holds the compiler's executables. `typed` gives the executable behind a name that the
    user typed, which a link may have changed (`mlir-opt-19`).
    """

    version: str
    folder: Path
    description: str
    runtime_folder: Path | None = None
    is_release: bool = False
    typed: tuple[tuple[str, Path], ...] = ()

    def launcher(self, tool: str) -> list[str] | None:
        """The start of a command line that runs the native tool, or None if there is none."""
        if executable := self._executable(tool):
            return [str(executable)]
        if tool == OPTIMIZER and (library := self._library_with_optimizer()):
            return [sys.executable, "-I", "-S", str(_OPT_SHIM), str(library)]
        return None

    def binaries(self, tool: str) -> tuple[Path, ...]:
        """The executable, if it has one, and the shared libraries that hold the tool's code."""
        if executable := self._executable(tool):
            return (executable, *own_libraries(executable))
        if tool == OPTIMIZER and (library := self._library_with_optimizer()):
            return (library,)
        return ()

    def banner(self) -> str:
        """What `--version` prints."""
        return self._answer(self.typed[0][0] if self.typed else COMPILER, "--version")

    def has_assertions(self) -> bool:
        return "with assertions" in self.banner()

    def known_flags(self, tool: str) -> frozenset[str]:
        """Each `--name` in the tool's own help. Empty if it has no help to give."""
        is_runtime = _RUNTIME_TOOL.fullmatch(tool)
        return _flags_in(self._answer(tool, "--help" if is_runtime else "--help-hidden"))

    def _answer(self, tool: str, question: str) -> str:
        launcher = self.launcher(tool)
        return ask(*launcher, question) if launcher else ""

    def _executable(self, tool: str) -> Path | None:
        if typed := dict(self.typed).get(tool):
            return typed
        if not _TOOL_NAME.fullmatch(tool):
            return None
        folders = filter(None, (self.folder, self.runtime_folder))
        names = renames.tool_names(tool)
        return next(filter(is_executable, (f / name for f in folders for name in names)), None)

    def _library_with_optimizer(self) -> Path | None:
        library = self.folder / host.COMPILER_LIBRARY
        return library if library.is_file() and _mentions_optimizer(library) else None


def is_executable(path: Path) -> bool:
    return path.is_file() and os.access(path, os.X_OK)


@functools.cache
def ask(*argv: str) -> str:
    """What a tool prints about itself, or nothing if it fails to."""
    finished = process.run(argv, limits=_ANSWER_LIMITS)
    return finished.stdout.strip() if finished.succeeded else ""


@functools.cache
def _flags_in(help_text: str) -> frozenset[str]:
    return frozenset(f"--{name}" for name in _FLAG_IN_HELP.findall(help_text))


@functools.cache
def _mentions_optimizer(library: Path) -> bool:
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(b"ireeOptRunMain\0") >= 0
