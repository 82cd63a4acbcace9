"""Finds the shared libraries that hold a tool's code."""

import contextlib
import functools
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from triage.host import loader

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
    from triage.binary.model import UnreadableError
    from triage.binary.read import read_binaries

    with contextlib.suppress(UnreadableError):
        for need in (need for each in read_binaries(executable) for need in each.needs):
            places = (executable.parent / folder / Path(need.name).name for folder in _IN_A_BUILD)
            yield from (path.resolve() for path in places if path.is_file())


def _on_search_path(binary: Path) -> Iterator[Path]:
    """The libraries that `binary` needs and that LD_LIBRARY_PATH or its own run path holds."""
    from triage.binary.elf_file import ElfFile  # numpy is slow to import.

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
