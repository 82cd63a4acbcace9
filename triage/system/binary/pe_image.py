"""A Windows file's code and functions: their bounds from `.pdata`, and their names from its PDB.

Only the headers are read. LIEF would take all of IREE's compiler into memory for each crash.
"""

import contextlib
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from triage.system.binary.image import Function, Image, read_at

# The names are those of <winnt.h>.
_MACHINES = {0x8664: "x86_64", 0xAA64: "aarch64"}
_IMAGE_SCN_MEM_EXECUTE = 0x20000000
_EXCEPTION, _DEBUG = 3, 6  # IMAGE_DIRECTORY_ENTRY_*
_IMAGE_DEBUG_TYPE_CODEVIEW = 2
_UNW_FLAG_CHAININFO = 0x4
_LONGEST_CHAIN = 32


def images(path: Path) -> list[Image]:
    file = _File(path)
    if file.machine not in _MACHINES:
        return []
    code = [(span, at) for span, at, flags in file.sections if flags & _IMAGE_SCN_MEM_EXECUTE]
    starts, ends = file.unwinding[:, 0], file.unwinding[:, 1]
    table = np.array([starts, ends - starts, 0 * starts, 0 * starts], np.uint64)
    return [Image(_MACHINES[file.machine], code, table, path, refined=file.function_at)]


class _File:
    """The headers of a 64-bit PE file, with its table for unwinding and its PDB."""

    def __init__(self, path: Path) -> None:
        self.path = path
        (at,) = struct.unpack("<I", read_at(path, 0x3C, 4))
        self.machine, count, size = struct.unpack("<4xHH12xH2x", read_at(path, at, 24))
        headers = read_at(path, at + 24, size + 40 * count)
        self.sections = [
            (range(start, start + length), place, flags)
            for length, start, place, flags in struct.iter_unpack("<8xII4xI12xI", headers[size:])
        ]
        self._directories = dict(enumerate(struct.iter_unpack("<II", headers[112:size])))
        # Arm's entries have another form.
        entries = self._directory(_EXCEPTION) if _MACHINES.get(self.machine) == "x86_64" else b""
        self.unwinding = np.frombuffer(entries, "<u4").reshape(-1, 3)
        self._pdb = self._find_pdb()

    def function_at(self, address: int, part: Function | None) -> Function | None:
        """The whole function. The table has a row for each part that saves other registers."""
        for number, (span, _, _) in enumerate(self.sections, 1):
            pdb = self._pdb if address in span else None
            if pdb and (named := pdb.function_at(number, address - span.start)):
                return replace(named, start=span.start + named.start)
        if part is None:
            return None
        start, _, info = self.unwinding[self.unwinding[:, 0].searchsorted(part.start)].tolist()
        for _ in range(_LONGEST_CHAIN):
            head = self._at(info, 4)
            if len(head) < 4 or not head[0] >> 3 & _UNW_FLAG_CHAININFO:
                break
            # The entry of the part before follows the codes, whose count is padded to even.
            parent = self._at(info + 4 + (head[2] + head[2] % 2) * 2, 12)
            start, _, info = struct.unpack("<3I", parent.ljust(12, b"\0"))
        return replace(part, start=start)

    def _find_pdb(self) -> "Pdb | None":
        """The PDB of this very build: beside the file, or where the linker wrote it."""
        for kind, size, place in struct.iter_unpack("<12xII4xI", self._directory(_DEBUG)):
            record = read_at(self.path, place, min(size, 4096))
            if kind == _IMAGE_DEBUG_TYPE_CODEVIEW and record.startswith(b"RSDS"):
                written = PureWindowsPath(record[24:].partition(b"\0")[0].decode(errors="replace"))
                places = [self.path.parent / written.name, self.path.with_suffix(".pdb")]
                # Opening a path on another machine would send it the user's credentials.
                places += [Path(written)] if written.drive.endswith(":") else []
                return next(filter(None, (open_pdb(each, record[4:20]) for each in places)), None)
        return None

    def _directory(self, number: int) -> bytes:
        address, size = self._directories.get(number, (0, 0))
        return self._at(address, min(size, self.path.stat().st_size))

    def _at(self, address: int, size: int) -> bytes:
        places = [at + address - span.start for span, at, _ in self.sections if address in span]
        return read_at(self.path, places[0], size) if places else b""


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
