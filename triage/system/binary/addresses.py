"""What is at an address of a binary: which function, and whether a call returns there."""

import re
import threading
from collections.abc import Iterator
from functools import lru_cache
from mmap import ACCESS_READ, mmap
from pathlib import Path

import numpy as np

from triage.system.binary import elf, macho, pe_image
from triage.system.binary.image import Function, Image, read_at
from triage.system.binary.model import Format, UnreadableError
from triage.system.binary.read import faults, format_of, head_of

PAGE = 4096

_READERS = {Format.ELF: elf, Format.MACH_O: macho, Format.PE: pe_image}
_LONGEST_NAME = 1 << 16
_X86_CALL = re.compile(
    rb"(?:\xe8.{4}|\xff(?:[\xd0-\xd7\x10-\x13\x16\x17]|[\x14\x50-\x53\x55-\x57].|\x54.."
    rb"|[\x15\x90-\x93\x95-\x97].{4}|[\x14\x94].{5}))\Z",
    re.DOTALL,
)
_X86_SIGRETURN = bytes.fromhex("48c7c00f0000000f05")
_loading = threading.Lock()


class AddressIndex:
    """Looks up the functions and the code of a binary by address.

    Addresses are the file's own, before loading moves them. Safe to share between threads.
    """

    def __init__(self, path: Path, image: Image) -> None:
        self.path, self.image = path, image
        self._starts, self._sizes, self._names, marks = image.functions
        self.handlers = [self._function(row) for row in np.flatnonzero(marks)]
        """The functions of LLVM's crash handler, with which each of its dumps begins."""

    def function_at(self, address: int) -> Function | None:
        if not self.is_code(address):
            return None
        row = int(self._starts.searchsorted(np.uint64(address), "right")) - 1
        is_listed = row >= 0 and address < int(self._starts[row] + self._sizes[row])
        return self.image.refined(address, self._function(row) if is_listed else None)

    def functions_at_page_offset(self, offset: int) -> Iterator[Function]:
        """The named ones that could start at `offset` in a page, wherever the file was loaded."""
        rows = np.flatnonzero((self._starts % PAGE == offset) & (self._names > 0))
        return map(self._function, rows)

    def last_named(self) -> Function | None:
        """The named function at the highest address."""
        return next(map(self._function, np.flatnonzero(self._names)[::-1]), None)

    def is_code(self, address: int) -> bool:
        return any(address in span for span, _ in self.image.code)

    def follows_call(self, address: int) -> bool | None:
        """Whether `address` can be a return address. None on a processor that we cannot read."""
        return self._is_call(self.code_at(address - 8, 8))

    def is_signal_return(self, address: int) -> bool:
        """Whether `address` is libc's way back from a handler, as in a static executable."""
        return self.code_at(address, len(_X86_SIGRETURN)) == _X86_SIGRETURN

    def return_addresses_at_page_offset(self, offset: int) -> list[int]:
        """Every address with this place in its page that follows a call. Reads all the code."""
        with self.path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
            return [
                span.start + at
                for span, place in self.image.code
                for at in range((offset - span.start) % PAGE, len(span), PAGE)
                if at >= 8 and self._is_call(data[place + at - 8 : place + at])
            ]

    def code_at(self, address: int, size: int) -> bytes:
        """The bytes at `address`. Those before the start of the code are left out."""
        for span, place in self.image.code:
            if address < span.stop and address + size > span.start:
                start = max(address, span.start)
                return read_at(self.path, place + start - span.start, address + size - start)
        return b""

    def _is_call(self, before: bytes) -> bool | None:
        if self.image.machine in ("x86_64", "i686"):
            return bool(_X86_CALL.search(before))
        if self.image.machine == "aarch64":
            word = int.from_bytes(before[-4:], "little")
            return word >> 26 == 0b100101 or is_arm_call_by_register(word)
        return None

    def _function(self, row: int | np.intp) -> Function:
        place = int(self._names[row])
        name = read_at(self.image.names_file, place, 512) if place else b"\0"
        if b"\0" not in name:
            name = read_at(self.image.names_file, place, _LONGEST_NAME)
        text = name.partition(b"\0")[0].decode(errors="replace")
        return Function(text, int(self._starts[row]), int(self._sizes[row]))


def is_arm_call_by_register(word: int) -> bool:
    """Whether the instruction is BLR, with or without pointer authentication."""
    return word & 0xFEFFF000 == 0xD63F0000


def load_indexes(path: Path) -> tuple[AddressIndex, ...]:
    """An index for each processor that `path` has code for, if it is a readable binary."""
    try:
        with faults(), _loading:
            status = path.stat()
            return _load(path.absolute(), status.st_mtime_ns, status.st_size)
    except UnreadableError:
        return ()


@lru_cache(maxsize=256)
def _load(path: Path, *_version: int) -> tuple[AddressIndex, ...]:
    kind = format_of(head_of(path))
    return tuple(AddressIndex(path, each) for each in _READERS[kind].images(path)) if kind else ()
