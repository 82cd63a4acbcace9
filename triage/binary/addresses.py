"""What is at an address of an ELF file: which function, and whether a call returns there."""

import os
import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from triage.binary.debug_file import debug_file
from triage.binary.function_table import function_table

PAGE = 4096

_LONGEST_NAME = 1 << 16
_X86_CALL = re.compile(
    rb"(?:\xe8.{4}|\xff(?:[\xd0-\xd7\x10-\x13\x16\x17]|[\x14\x50-\x53\x55-\x57].|\x54.."
    rb"|[\x15\x90-\x93\x95-\x97].{4}|[\x14\x94].{5}))\Z",
    re.DOTALL,
)
_X86_SIGRETURN = bytes.fromhex("48c7c00f0000000f05")
_loading = threading.Lock()


@dataclass(frozen=True)
class Function:
    """A function of an ELF file, with its place."""

    mangled: str
    start: int
    size: int


class AddressIndex:
    """Looks up the functions and the code of an ELF file by address.

    Addresses are the file's own, before loading moves them. Safe to share between threads.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as stream:
            elf = ELFFile(stream)
            self.is_relocatable: bool = elf["e_type"] != "ET_EXEC"
            is_program = not self.is_relocatable or any(elf.iter_segments("PT_INTERP"))
            self.entry: int | None = elf["e_entry"] if is_program else None
            self._machine = elf["e_machine"]
            self._code = [
                (range(part["p_vaddr"], part["p_vaddr"] + part["p_filesz"]), part["p_offset"])
                for part in elf.iter_segments("PT_LOAD")
                if part["p_flags"] & P_FLAGS.PF_X
            ]
            sources = [path, *filter(None, [debug_file(path, elf)])]
        self.lines_file = _first_with(".debug_line", sources)
        self._names_file = _first_with(".symtab", sources) or path
        self._starts, self._sizes, self._names, marks = function_table(self._names_file)
        self.handlers = [self._function(row) for row in np.flatnonzero(marks)]
        """The functions of LLVM's crash handler, with which each of its dumps begins."""

    def function_at(self, address: int) -> Function | None:
        if not self.is_code(address):
            return None
        row = int(self._starts.searchsorted(np.uint64(address), "right")) - 1
        if row < 0 or address >= int(self._starts[row] + self._sizes[row]):
            return None
        return self._function(row)

    def functions_at_page_offset(self, offset: int) -> Iterator[Function]:
        """Those that could start at `offset` in a page, wherever the file was loaded."""
        return map(self._function, np.flatnonzero(self._starts % PAGE == offset))

    def is_code(self, address: int) -> bool:
        return any(address in span for span, _ in self._code)

    def follows_call(self, address: int) -> bool | None:
        """Whether `address` can be a return address. None on a processor that we cannot read."""
        return self._is_call(self._code_at(address - 8, 8))

    def is_signal_return(self, address: int) -> bool:
        """Whether `address` is libc's way back from a handler, as in a static executable."""
        return self._code_at(address, len(_X86_SIGRETURN)) == _X86_SIGRETURN

    def return_addresses_at_page_offset(self, offset: int) -> list[int]:
        """Every address with this place in its page that follows a call. Reads all the code."""
        with self.path.open("rb", buffering=0) as stream:
            return [
                address
                for span, place in self._code
                for address in span[(offset - span.start) % PAGE :: PAGE]
                if address - span.start >= 8
                and self._is_call(os.pread(stream.fileno(), 8, place + address - span.start - 8))
            ]

    def _is_call(self, before: bytes) -> bool | None:
        if self._machine in ("EM_X86_64", "EM_386"):
            return bool(_X86_CALL.search(before))
        if self._machine == "EM_AARCH64":
            word = int.from_bytes(before[-4:], "little")
            return word >> 26 == 0b100101 or word & 0xFEFFF000 == 0xD63F0000  # BL, BLR
        return None

    def _code_at(self, address: int, size: int) -> bytes:
        places = (at + address - span.start for span, at in self._code if address in span)
        place = next(places, None)
        return b"" if place is None else _read(self.path, place, size)

    def _function(self, row: int | np.intp) -> Function:
        place = int(self._names[row])
        name = _read(self._names_file, place, 512)
        if b"\0" not in name:
            name = _read(self._names_file, place, _LONGEST_NAME)
        text = name.partition(b"\0")[0].decode(errors="replace")
        return Function(text, int(self._starts[row]), int(self._sizes[row]))


def load_index(path: Path) -> AddressIndex | None:
    """The index of `path`, or None if it is not a readable ELF file."""
    try:
        status = path.stat()
        with _loading:
            return _load(path.absolute(), status.st_mtime_ns, status.st_size)
    except (OSError, ELFError, OverflowError, ValueError):
        return None


@lru_cache(maxsize=256)
def _load(path: Path, *_version: int) -> AddressIndex:
    return AddressIndex(path)


def _read(path: Path, place: int, size: int) -> bytes:
    with path.open("rb", buffering=0) as stream:
        return os.pread(stream.fileno(), size, place)


def _first_with(section: str, paths: list[Path]) -> Path | None:
    for path in paths:
        with path.open("rb") as stream:
            if ELFFile(stream).has_section(section):
                return path
    return None
