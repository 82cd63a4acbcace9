"""A build of a compiler: a folder of native tools, and the libraries that hold their code."""

import contextlib
import functools
import mmap
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from triage.core.case import flag_name
from triage.system import process
from triage.system.host import loader
from triage.system.host.table import HOST

_IN_A_BUILD = (".", "../lib")


@functools.cache
def own_libraries(executable: Path) -> tuple[Path, ...]:
    """The shared libraries that an executable brings along, as opposed to the system's."""
    found = [executable.resolve()]
    if executable.suffix.lower() == ".exe" or sys.platform == "darwin":
        return tuple(_nearby(found[0]))
    for binary in found:
        # A script or a damaged file brings none, and the ELF reader may raise anything on it.
        with contextlib.suppress(Exception):
            found += (library for library in _on_search_path(binary) if library not in found)
    return tuple(found[1:])


def _nearby(executable: Path) -> Iterator[Path]:
    """The libraries that a PE or Mach-O program needs and that lie where builds put them."""
    from triage.system.binary.model import UnreadableError
    from triage.system.binary.read import read_binaries

    with contextlib.suppress(UnreadableError):
        for need in (need for each in read_binaries(executable) for need in each.needs):
            places = (executable.parent / folder / Path(need.name).name for folder in _IN_A_BUILD)
            yield from (path.resolve() for path in places if path.is_file())


def _on_search_path(binary: Path) -> Iterator[Path]:
    """The libraries that `binary` needs and that LD_LIBRARY_PATH or its own run path holds."""
    from triage.system.binary.elf_file import ElfFile  # numpy is slow to import.

    # Only the tags are read: symbols and relocations would take several times as long.
    with binary.open("rb") as stream:
        dynamic: Any = next(ElfFile(stream).elf.iter_segments("PT_DYNAMIC"))
        tags = list(dynamic.iter_tags())
    run_path = ":".join(getattr(tag, "runpath", getattr(tag, "rpath", "")) for tag in tags)
    run_path = re.sub(r"\$\{?ORIGIN\}?", lambda _: str(binary.parent), run_path)
    folders = [*loader.library_path(), *filter(None, run_path.split(":"))]
    for name in (tag.needed for tag in tags if tag["d_tag"] == "DT_NEEDED"):
        if path := next(filter(Path.is_file, (Path(folder, name) for folder in folders)), None):
            yield path.resolve()


_TOOL_NAME = re.compile(r"\w[\w.-]*")
VERSION_SUFFIX = re.compile(r"-[\d.]+$")
# Deeper lines of LLVM's help are the options of a pass. Some tools comment flags out.
_FLAG_IN_HELP = re.compile(r"^(?: {0,6}|# )--?(\w[\w.+-]*)", re.MULTILINE)
_ANSWER_LIMITS = process.Limits(seconds=10, output=16 << 20)


@dataclass(frozen=True)
class Toolchain:
    """The tools in `folder`. `version` is the pip version, or what `--version` tells."""

    version: str
    folder: Path
    description: str
    is_release: bool = False
    typed: tuple[tuple[str, Path], ...] = ()
    """The executable behind a name that the user typed, which a link may have changed."""

    def launcher(self, tool: str) -> list[str] | None:
        """The start of a command line that runs the native tool, or None if there is none."""
        return [str(executable)] if (executable := self.executable(tool)) else None

    def binaries(self, tool: str) -> tuple[Path, ...]:
        """The executable, if it has one, and the shared libraries that hold the tool's code."""
        executable = self.executable(tool)
        return (executable, *own_libraries(executable)) if executable else ()

    def executable(self, tool: str) -> Path | None:
        if typed := dict(self.typed).get(tool):
            return typed
        paths = self.places(tool) if _TOOL_NAME.fullmatch(tool) else ()
        return next(filter(is_executable, paths), None)

    def places(self, tool: str) -> list[Path]:
        """Where the tool may be. Debian's `mlir-opt-19` is `mlir-opt` in its own folder."""
        return [file_of(name, self.folder) for name in (tool, VERSION_SUFFIX.sub("", tool))]

    def banner(self) -> str:
        """What `--version` prints."""
        return self.answer(self.typed[0][0], "--version") if self.typed else ""

    def has_assertions(self) -> bool:
        return "with assertions" in self.banner()

    def help_text(self, tool: str) -> str:
        return self.answer(tool, "--help-hidden")

    def has_message(self, tool: str, words: str) -> bool:
        """Whether the tool's binaries have these words, as they have those of all its errors."""
        return any(has_bytes(binary, words.encode()) for binary in self.binaries(tool))

    def known_flags(self, tool: str) -> frozenset[str]:
        """Each `--name` in the tool's own help. Empty if it has no help to give."""
        return _flags_in(self.help_text(tool))

    def known(self, tool: str, *flags: str) -> tuple[str, ...]:
        """Those of `flags` that this build of the tool has."""
        return tuple(flag for flag in flags if flag_name(flag) in self.known_flags(tool))

    def answer(self, tool: str, question: str) -> str:
        """What the tool prints for a flag such as `--version`."""
        launcher = self.launcher(tool)
        return ask(*launcher, question) if launcher else ""


def file_of(tool: str, folder: Path) -> Path:
    """The path that the tool's executable would have in this folder."""
    return folder / (tool.removesuffix(HOST.executable_suffix) + HOST.executable_suffix)


def tool_at(path: str | Path) -> str:
    """The name of the tool at a path of this machine."""
    return re.sub(r"(?i)\.exe$", "", Path(path).name)


def is_executable(path: Path) -> bool:
    return os.access(path, os.X_OK) and path.is_file()


@functools.cache
def has_bytes(binary: Path, wanted: bytes) -> bool:
    with binary.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(wanted) >= 0


@functools.cache
def ask(*argv: str) -> str:
    """What a tool prints about itself, or nothing if it fails to."""
    finished = process.run(argv, limits=_ANSWER_LIMITS)
    return finished.stdout.strip() if finished.succeeded else ""


@functools.cache
def _flags_in(help_text: str) -> frozenset[str]:
    return frozenset(f"--{name}" for name in _FLAG_IN_HELP.findall(help_text))
