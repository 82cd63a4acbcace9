"""Finds the shared libraries that hold a tool's code."""

import contextlib
import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from triage.host import loader


@functools.cache
def own_libraries(executable: Path) -> tuple[Path, ...]:
    """The shared libraries that an executable brings along, as opposed to the system's."""
    found = [executable.resolve()]
    for binary in found:
        # A script or a damaged file brings none, and the ELF reader may raise anything on it.
        with contextlib.suppress(Exception):
            found += (library for library in _on_search_path(binary) if library not in found)
    return tuple(found[1:])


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
