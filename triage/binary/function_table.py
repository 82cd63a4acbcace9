"""An ELF file's functions by address, cached for each build."""

import contextlib
import struct
import zlib
from pathlib import Path

import numpy as np
from elftools.elf.elffile import ELFFile
from numpy.typing import NDArray

from triage import files
from triage.binary.elf_symbols import STT_FUNC, STT_GNU_IFUNC, build_id, read_symbols

# Finding a name takes a pass over all the strings, so these are marked in the table.
_HANDLERS = ("3sys15PrintStackTrace", "3sys17RunSignalHandlers")
_INDEX_FORMAT = 1
_COLUMNS = 4


def function_table(path: Path) -> NDArray[np.uint64]:
    """Per function, by address: start, size, where its name is in the file, and a handler flag."""
    with path.open("rb") as stream:
        elf, identity = ELFFile(stream), build_id(path)
        return _cached_table(elf, identity) if identity else _table(elf)


def _cached_table(elf: ELFFile, identity: str) -> NDArray[np.uint64]:
    # Stripping keeps the build ID, but not the size.
    cached = files.cache_folder("symbols") / f"{identity}-{elf.stream_len}.v{_INDEX_FORMAT}"
    with contextlib.suppress(OSError, ValueError):
        content = memoryview(cached.read_bytes())
        if content[:8] == _checksum(content[8:]):
            return np.frombuffer(content[8:], np.uint64).reshape(_COLUMNS, -1)
    table = _table(elf)
    with contextlib.suppress(OSError):  # A read-only cache only makes us slower.
        files.write_atomically(cached, _checksum(table.tobytes()) + table.tobytes())
    return table


def _checksum(content: bytes | memoryview) -> bytes:
    return struct.pack("<II", zlib.crc32(content), len(content))


def _table(elf: ELFFile) -> NDArray[np.uint64]:
    for kind in ("SHT_SYMTAB", "SHT_DYNSYM"):
        if symbols := read_symbols(elf, kind):
            break
    else:
        return np.zeros((_COLUMNS, 0), np.uint64)
    strings_at = elf.get_section(next(elf.iter_sections(kind))["sh_link"])["sh_offset"]
    entries = symbols.entries
    marks = np.zeros(len(entries), np.uint64)
    for handler in _HANDLERS:
        marks[symbols.containing(handler)] = 1
    names = entries["name"].astype(np.uint64) + np.uint64(strings_at)
    table = np.array([entries["value"], entries["size"], names, marks], np.uint64)
    functions = np.isin(symbols.types, (STT_FUNC, STT_GNU_IFUNC)) & symbols.defined
    table = table[:, functions & (entries["size"] > 0)]
    # Stable, so that of several names for one address the last wins, as in llvm-symbolizer.
    return np.ascontiguousarray(table[:, np.argsort(table[0], kind="stable")])
