"""ELF symbol tables as arrays. An object per symbol would take 17 s on IREE's compiler."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import NoteSection, Section
from numpy.typing import NDArray

STB_LOCAL, STB_GLOBAL, STB_WEAK, STB_GNU_UNIQUE = 0, 1, 2, 10
STT_OBJECT, STT_FUNC, STT_SECTION, STT_FILE, STT_TLS, STT_GNU_IFUNC = 1, 2, 3, 4, 6, 10
SHN_UNDEF, SHN_LORESERVE, SHN_ABS, SHN_COMMON = 0, 0xFF00, 0xFFF1, 0xFFF2

_FIELDS = {
    32: "name:u4 value:u4 size:u4 info:u1 other:u1 section:u2",
    64: "name:u4 info:u1 other:u1 section:u2 value:u8 size:u8",
}


@dataclass(frozen=True, eq=False)
class SymbolTable:
    """An ELF symbol table with its strings.

    `entries` has the columns name (an offset), value, size, info, other and section.
    """

    entries: NDArray[np.void]
    strings: bytes

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def bindings(self) -> NDArray[np.uint8]:
        return np.asarray(self.entries["info"] >> 4)

    @property
    def types(self) -> NDArray[np.uint8]:
        return np.asarray(self.entries["info"] & 0xF)

    @property
    def defined(self) -> NDArray[np.bool_]:
        return np.asarray(self.entries["section"] != SHN_UNDEF)

    def string_at(self, offset: int) -> str:
        return self.strings[offset : self.strings.find(b"\0", offset)].decode(errors="replace")

    def containing(self, text: str) -> NDArray[np.intp]:
        """The indices of the symbols whose name contains `text`, without decoding the others."""
        hits = np.fromiter(_occurrences(self.strings, text.encode(errors="replace")), np.int64)
        # Linkers share the tails of strings, so a name may start anywhere inside another.
        starts = np.array([self.strings.rfind(b"\0", 0, hit) + 1 for hit in hits], np.int64)
        offsets = self.entries["name"].astype(np.int64)
        following = np.searchsorted(hits, offsets)
        return np.flatnonzero(np.append(starts, np.iinfo(np.int64).max)[following] <= offsets)


def _occurrences(data: bytes, needle: bytes) -> Iterator[int]:
    """Where `needle` last occurs in each string that has it."""
    position = data.find(needle)
    while needle and position >= 0:
        end = data.find(b"\0", position + len(needle))
        yield data.rfind(needle, position, end)
        position = data.find(needle, end)


def section_bytes(section: Section) -> bytes:
    """The section's content. A corrupt header must not make us allocate what it claims."""
    if section["sh_offset"] + section["sh_size"] > section.elffile.stream_len:
        raise ELFError(f"section {section.name} reaches past the end of the file")
    section.stream.seek(section["sh_offset"])
    return bytes(section.stream.read(section["sh_size"]))


def decode_symbols(elf: ELFFile, entries: bytes, strings: bytes) -> SymbolTable:
    order = "<" if elf.little_endian else ">"
    fields = [field.split(":") for field in _FIELDS[elf.elfclass].split()]
    layout = np.dtype([(name, order + kind) for name, kind in fields])
    terminated = strings if strings.endswith(b"\0") else strings + b"\0"
    return SymbolTable(np.frombuffer(entries, layout, len(entries) // layout.itemsize), terminated)


def read_symbols(elf: ELFFile, kind: Literal["SHT_SYMTAB", "SHT_DYNSYM"]) -> SymbolTable | None:
    """The file's `.symtab` or `.dynsym`, or None if it has none. Raises ELFError if corrupt."""
    for section in elf.iter_sections(kind):
        strings = section_bytes(elf.get_section(section["sh_link"]))
        return decode_symbols(elf, section_bytes(section), strings)
    return None


def build_id(path: Path) -> str | None:
    """The GNU build ID in hex, or None if `path` has none or is not a whole ELF file."""
    with path.open("rb") as stream:
        try:
            for section in ELFFile(stream).iter_sections("SHT_NOTE"):
                assert isinstance(section, NoteSection)
                for note in section.iter_notes():
                    if note["n_type"] == "NT_GNU_BUILD_ID":
                        return str(note["n_desc"])
        except ELFError:
            return None
    return None
