"""A Windows file's code and functions: their bounds from `.pdata`, and their names from its PDB.

Only the headers are read. LIEF would take all of IREE's compiler into memory for each crash.
"""

import struct
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np

from triage.system.binary.image import Function, Image, read_at
from triage.system.binary.pdb import Pdb, open_pdb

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

    def _find_pdb(self) -> Pdb | None:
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
