"""The names of functions in a PDB, as LLVM's "The PDB File Format" describes it.

A PDB can be gigabytes, so only the symbols of the object file that has an address are read.
"""

import contextlib
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from triage.system.binary.image import Function, read_at

_MAGIC = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0"
_INFO_STREAM, _DBI_STREAM = 1, 3
_NO_SIZE = 0xFFFFFFFF
_PROCEDURES = (0x110F, 0x1110, 0x1146, 0x1147)  # S_LPROC32, S_GPROC32 and their _ID forms
_CONTRIBUTION_SIZES = {0xEFFE0000 + 19970605: 28, 0xEFFE0000 + 20140516: 32}
_DAMAGE = (OSError, ValueError, LookupError, struct.error)


class Pdb:
    """A file of numbered streams, each a list of blocks."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._read: dict[int, list[tuple[int, Function]]] = {}
        magic, self._block, size, table = struct.unpack("<32sI8xI4xI", read_at(path, 0, 56))
        if magic != _MAGIC or not self._block or size > path.stat().st_size:
            raise ValueError("not a PDB")
        listed = read_at(path, table * self._block, 4 * self._blocks_for(size))
        words = np.frombuffer(self._joined(np.frombuffer(listed, "<u4").tolist())[:size], "<u4")
        sizes = [0 if each == _NO_SIZE else each for each in words[1 : 1 + words[0]].tolist()]
        blocks = np.split(words[1 + len(sizes) :], np.cumsum(list(map(self._blocks_for, sizes))))
        self._streams = list(zip(sizes, blocks, strict=False))
        self.guid = self._stream(_INFO_STREAM)[12:28]
        dbi = self._stream(_DBI_STREAM)
        modules, contributions = struct.unpack_from("<24xII", dbi)
        self._modules = list(_modules_in(dbi[64 : 64 + modules]))
        rows = dbi[64 + modules : 64 + modules + contributions]
        width = _CONTRIBUTION_SIZES[int.from_bytes(rows[:4], "little")] // 4
        self._contributions = np.frombuffer(rows[4:], "<i4").reshape(-1, width)[:, :5]

    def function_at(self, section: int, offset: int) -> Function | None:
        """The function at this offset in a section. Its `start` is such an offset too."""
        # A section's and a module's number have 16 bits, and padding after them.
        sections, starts, sizes, _, modules = self._contributions.T
        holds = (sections & 0xFFFF == section) & (starts <= offset) & (offset < starts + sizes)
        for module in (modules[holds] & 0xFFFF).tolist():
            for home, function in self._procedures(module):
                if home == section and 0 <= offset - function.start < function.size:
                    return function
        return None

    def _procedures(self, module: int) -> list[tuple[int, Function]]:
        if module not in self._read:
            found: list[tuple[int, Function]] = []
            with contextlib.suppress(*_DAMAGE):
                stream, size = self._modules[module]
                found += _procedures_in(self._stream(stream)[:size])
            self._read[module] = found
        return self._read[module]

    def _blocks_for(self, size: int) -> int:
        return int(-(-size // self._block))

    def _joined(self, blocks: Sequence[int]) -> bytes:
        with self._path.open("rb") as file:
            return b"".join(
                file.read(self._block) for each in blocks if file.seek(each * self._block)
            )

    def _stream(self, number: int) -> bytes:
        size, blocks = self._streams[number]
        return self._joined(blocks.tolist())[:size]


def open_pdb(path: Path, guid: bytes) -> Pdb | None:
    """The PDB at `path`, if it is whole and of the build that has this GUID."""
    with contextlib.suppress(*_DAMAGE):
        if path.is_file() and (pdb := Pdb(path)).guid == guid:
            return pdb
    return None


def _modules_in(table: bytes) -> Iterator[tuple[int, int]]:
    """For each object file, the stream that has its symbols, and their size."""
    at = 0
    while at < len(table):
        yield struct.unpack_from("<34xHI", table, at)
        end_of_names = table.index(0, table.index(0, at + 64) + 1)
        at = (end_of_names + 4) // 4 * 4


def _procedures_in(symbols: bytes) -> Iterator[tuple[int, Function]]:
    """Each function, with its section."""
    at = 4
    while at < len(symbols):
        length, kind = struct.unpack_from("<HH", symbols, at)
        following = at + 2 + length
        if kind in _PROCEDURES:
            end, size, start, section = struct.unpack_from("<8xI4xI12xIH", symbols, at)
            name = symbols[at + 39 : following].partition(b"\0")[0].decode(errors="replace")
            yield section, Function(name, start, size)
            following = max(following, end)  # Past its variables and blocks.
        at = following
