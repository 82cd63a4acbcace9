"""A binary's code and functions, in one form for ELF, Mach-O and PE files."""

import contextlib
import re
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from triage.system import files
from triage.system.binary.elf_file import SymbolTable

FunctionTable = NDArray[np.uint64]
"""Per function, by address: start, size, where its name is in the file or 0, and a handler flag."""

# Finding a name takes a pass over all the strings, so these are marked in the table.
_HANDLER = re.compile(rb"3sys1(?:5PrintStackTrace|7RunSignalHandlers)")
_LONGEST_PREFIX = 256
_TABLE_FORMAT = 1
_COLUMNS = 4


@dataclass(frozen=True)
class Function:
    """A function with its place. `mangled` is empty if the file knows only its bounds."""

    mangled: str
    start: int
    size: int


@dataclass(frozen=True, eq=False)
class Image:
    """The part of a file that is for one processor. Addresses are those before loading."""

    machine: str
    code: list[tuple[range, int]]
    """Each span of code, and where it is in the file."""
    functions: FunctionTable
    names_file: Path
    is_relocatable: bool = True
    entry: int | None = None
    """Where an ELF program begins, and so where each of its stacks ends."""
    lines_file: Path | None = None
    """The file that has its DWARF."""
    refined: Callable[[int, Function | None], Function | None] = lambda _, function: function
    """Gives the function at an address, from what the table has there."""


def handler_marks(symbols: SymbolTable) -> NDArray[np.bool_]:
    """Which symbols are of LLVM's crash handler, without decoding any name."""
    # Linkers share the tails of strings, so a name may start anywhere before the match.
    offsets: set[int] = set()
    for end in (found.start() for found in _HANDLER.finditer(symbols.strings)):
        prefix = symbols.strings[max(0, end - _LONGEST_PREFIX) : end].rpartition(b"\0")[2]
        offsets.update(range(end - len(prefix), end + 1))
    return np.isin(symbols.entries["name"], list(offsets))


def cached_table(
    identity: str | None, size: int, make: Callable[[], FunctionTable]
) -> FunctionTable:
    """The table of the build with this ID, made once. Stripping keeps the ID, but not the size."""
    if not identity:
        return make()
    cached = files.cache_folder("symbols") / f"{identity}-{size}.v{_TABLE_FORMAT}"
    with contextlib.suppress(OSError, ValueError):
        content = memoryview(cached.read_bytes())
        if content[:8] == _checksum(content[8:]):
            return np.frombuffer(content[8:], np.uint64).reshape(_COLUMNS, -1)
    table = make()
    with contextlib.suppress(OSError):  # A read-only cache only makes us slower.
        files.write_atomically(cached, _checksum(table.tobytes()) + table.tobytes())
    return table


def _checksum(content: bytes | memoryview) -> bytes:
    return struct.pack("<II", zlib.crc32(content), len(content))


def read_at(path: Path, place: int, size: int) -> bytes:
    with path.open("rb", buffering=0) as stream:
        stream.seek(place)
        return stream.read(size)
