"""An ELF file's headers and tables, with every offset checked against the file's size."""

import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import IO, Any

import numpy as np
from elftools.elf.elffile import ELFFile
from elftools.elf.enums import ENUM_D_TAG_COMMON, ENUM_SH_TYPE_BASE
from elftools.elf.hash import GNUHashTable
from numpy.typing import NDArray

from triage.system.binary.model import UnreadableError

Header = Any
"""pyelftools' record of a section or segment. Its richer objects parse whole tables at once."""

Row = tuple[str, int, int, int, int, int]
"""A symbol's name, info, other, section, value and size."""

_BATCH = 1 << 14
# Linkers share the tails of names, but never this much.
_MOST_SHARING = 32
_SECTION_FIELDS = "sh_name sh_type sh_flags sh_addr sh_offset sh_size sh_link sh_info"

STB_LOCAL, STB_GLOBAL, STB_WEAK, STB_GNU_UNIQUE = 0, 1, 2, 10
STT_OBJECT, STT_FUNC, STT_SECTION, STT_FILE, STT_TLS, STT_GNU_IFUNC = 1, 2, 3, 4, 6, 10
SHN_UNDEF, SHN_LORESERVE, SHN_ABS, SHN_COMMON = 0, 0xFF00, 0xFFF1, 0xFFF2

_FIELDS = {
    32: "name:u4 value:u4 size:u4 info:u1 other:u1 section:u2",
    64: "name:u4 info:u1 other:u1 section:u2 value:u8 size:u8",
}


@dataclass(frozen=True, eq=False)
class SymbolTable:
    """An ELF symbol table with its strings. An object per symbol would take 17 s on IREE.

    `entries` has the columns name (an offset), value, size, info, other and section.
    """

    entries: NDArray[np.void]
    strings: bytes

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def types(self) -> NDArray[np.uint8]:
        return np.asarray(self.entries["info"] & 0xF)

    @property
    def defined(self) -> NDArray[np.bool_]:
        return np.asarray(self.entries["section"] != SHN_UNDEF)

    def string_at(self, offset: int) -> str:
        return self.strings[offset : self.strings.find(b"\0", offset)].decode(errors="replace")

    def rows(self, wanted: NDArray[np.bool_] | None = None) -> Iterator[Row]:
        """The wanted entries of an ELF table. They are decoded in batches, to keep memory low."""
        entries = self.entries if wanted is None else self.entries[wanted]
        for start in range(0, len(entries), _BATCH):
            batch = entries[start : start + _BATCH]
            columns = (batch[key].tolist() for key in ("info", "other", "section", "value", "size"))
            yield from zip(names_at(self, batch["name"].tolist()), *columns, strict=True)


def _decode_symbols(elf: ELFFile, entries: bytes, strings: bytes) -> SymbolTable:
    order = "<" if elf.little_endian else ">"
    fields = [field.split(":") for field in _FIELDS[elf.elfclass].split()]
    layout = np.dtype([(name, order + kind) for name, kind in fields])
    terminated = strings if strings.endswith(b"\0") else strings + b"\0"
    return SymbolTable(np.frombuffer(entries, layout, len(entries) // layout.itemsize), terminated)


class ElfFile:
    """The segments and sections of an open ELF file."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.elf = elf = ELFFile(stream)
        self.order = "<" if elf.little_endian else ">"
        self.segments = self._segments()
        self.sections = self._sections()
        self._section_names = b""
        if self.sections:
            self._section_names = self.content(self.sections[elf.get_shstrndx()])

    def require(self, offset: int, size: int) -> None:
        """Raises UnreadableError unless the file holds this range of bytes."""
        if size and offset + size > self.elf.stream_len:
            raise UnreadableError(
                f"is truncated or corrupt: it has {self.elf.stream_len:,} bytes, and its headers "
                f"call for {offset + size:,}"
            )

    def read(self, offset: int, size: int) -> bytes:
        self.require(offset, size)
        self.elf.stream.seek(offset)
        return bytes(self.elf.stream.read(size))

    def content(self, section: Header) -> bytes:
        return self.read(section["sh_offset"], section["sh_size"])

    def sections_named(self, prefix: str) -> list[Header]:
        start = prefix.encode()
        return [s for s in self.sections if self._section_names.startswith(start, s["sh_name"])]

    def segments_of_type(self, kind: str) -> list[Header]:
        return [each for each in self.segments if each["p_type"] == kind]

    def section_of_type(self, kind: str) -> Header | None:
        number = ENUM_SH_TYPE_BASE[kind]
        return next((section for section in self.sections if section["sh_type"] == number), None)

    def symbol_table(self, kind: str = "SHT_SYMTAB") -> SymbolTable:
        """The `.symtab`, which is empty if the file is stripped. SHT_DYNSYM gives the `.dynsym`."""
        if (section := self.section_of_type(kind)) is None:
            return _decode_symbols(self.elf, b"", b"")
        strings = self.content(self.sections[section["sh_link"]])
        return _decode_symbols(self.elf, self.content(section), strings)

    def build_id(self) -> str:
        """The GNU build ID in hex, if it has one. The note has a header of 16 bytes."""
        notes = self.sections_named(".note.gnu.build-id")
        return "".join(self.content(each)[16:].hex() for each in notes)

    def _sections(self) -> list[Header]:
        """Not through pyelftools: an object of C++ has thousands, and it takes 50 us for each."""
        layout = self.order + ("IIQQQQIIQQ" if self.elf.elfclass == 64 else "10I")
        table = self.read(self.elf["e_shoff"], self.elf.num_sections() * struct.calcsize(layout))
        rows = enumerate(struct.iter_unpack(layout, table))
        keys = _SECTION_FIELDS.split()
        return [dict(zip(keys, row, strict=False), index=n) for n, row in rows]

    def _segments(self) -> list[Header]:
        layout: Any = self.elf.structs.Elf_Phdr
        count = self.elf.num_segments()
        table = BytesIO(self.read(self.elf["e_phoff"], count * layout.sizeof()))
        return [layout.parse_stream(table) for _ in range(count)]


def uleb128(data: bytes, at: int) -> tuple[int, int]:
    """The LEB128 number at `at`, and where it ends."""
    if data[at] < 0x80:
        return data[at], at + 1
    value = 0
    for index, byte in enumerate(data[at : at + 19]):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, at + index + 1
    raise UnreadableError("is corrupt: a number in it does not end")


def names_at(table: SymbolTable, offsets: list[int]) -> Iterator[str]:
    """Yields the string at each offset.

    It gives up on a table that has lost its terminators, which would take quadratic time.
    """
    budget = _MOST_SHARING * len(table.strings) + (1 << 20)
    for offset in offsets:
        name = table.string_at(offset)
        budget -= len(name)
        if budget < 0 or offset >= len(table.strings):
            raise UnreadableError("is corrupt: its symbols do not match its table of names")
        yield name


_VER_FLG_BASE, _VER_FLG_WEAK = 1, 2
_MOST_VERSIONS = 1 << 15


class Dynamic:
    """The dynamic section of an ELF file, and the tables that it points to."""

    def __init__(self, file: ElfFile, segment: Header) -> None:
        self._file = file
        self._word = file.elf.elfclass // 8
        self._tags: dict[int, list[int]] = defaultdict(list)
        words = self._words(file.read(segment["p_offset"], segment["p_filesz"]), 2)
        for tag, value in words.tolist():
            if not tag:
                break
            self._tags[tag].append(value)
        if not (self.value("DT_SYMTAB") and self.value("DT_STRTAB")):
            raise UnreadableError("is corrupt: its dynamic section names no symbol table")
        self.relocations = self._relocations()
        """The symbol's index and the type of each relocation, as two columns."""
        symbols = self.relocations[:, 0]
        self.relocated: list[int] = np.unique(symbols[symbols > 0]).tolist()
        """The indices of the symbols that the loader is asked to look up."""
        size = self._symbol_count() * file.elf.structs.Elf_Sym.sizeof()
        strings = self._table("DT_STRTAB", self.value("DT_STRSZ"))
        self.symbols = _decode_symbols(file.elf, self._table("DT_SYMTAB", size), strings)

    def value(self, tag: str) -> int:
        """The first value of a tag, or 0."""
        return next(iter(self._tags[ENUM_D_TAG_COMMON[tag]]), 0)

    def has(self, tag: str) -> bool:
        return bool(self._tags[ENUM_D_TAG_COMMON[tag]])

    def strings(self, tag: str) -> list[str]:
        """The strings that the entries with this tag point to."""
        return list(names_at(self.symbols, self._tags[ENUM_D_TAG_COMMON[tag]]))

    def version_indices(self) -> list[int]:
        """The version index of each symbol. The top bit marks one that is not the default."""
        if not self.value("DT_VERSYM"):
            return [0] * len(self.symbols)
        table = self._table("DT_VERSYM", 2 * len(self.symbols))
        return list(np.frombuffer(table, f"{self._file.order}u2").tolist())

    def defined_versions(self) -> dict[int, str]:
        versions = {}
        if self.value("DT_VERDEF"):
            for at, (_, flags, index, _, _, aux) in self._chain(self._offset("DT_VERDEF"), "4H2I"):
                if not flags & _VER_FLG_BASE:
                    versions[index] = self.symbols.string_at(self._unpack("I", at + aux)[0])
        return versions

    def needed_versions(self) -> Iterator[tuple[int, str, str, bool]]:
        """Yields the index, library and name of each version, and whether it is required."""
        if not self.value("DT_VERNEED"):
            return
        text, count = self.symbols.string_at, 0
        for at, (_, _, library, aux) in self._chain(self._offset("DT_VERNEED"), "2H2I"):
            for _, (_, flags, index, version) in self._chain(at + aux, "I2HI"):
                if (count := count + 1) > _MOST_VERSIONS:
                    raise UnreadableError("is corrupt: its list of versions does not end")
                yield index, text(library), text(version), not flags & _VER_FLG_WEAK

    def _chain(self, at: int, layout: str) -> Iterator[tuple[int, list[int]]]:
        """Records that each end with the distance to the next."""
        for _ in range(_MOST_VERSIONS):
            *fields, step = self._unpack(layout + "I", at)
            yield at, fields
            if not step:
                return
            at += step

    def _relocations(self) -> np.ndarray:
        plt_width = 3 if self.value("DT_PLTREL") == ENUM_D_TAG_COMMON["DT_RELA"] else 2
        tables = [np.zeros(0, np.uint64)]
        for tag, size, width in (
            ("DT_RELA", "DT_RELASZ", 3),
            ("DT_REL", "DT_RELSZ", 2),
            ("DT_JMPREL", "DT_PLTRELSZ", plt_width),
        ):
            if self.value(tag) and self.value(size):
                tables.append(self._words(self._table(tag, self.value(size)), width)[:, 1])
        info = np.unique(np.concatenate(tables))
        return np.column_stack(np.divmod(info, np.uint64(1 << (32 if self._word == 8 else 8))))

    def _symbol_count(self) -> int:
        if section := self._file.section_of_type("SHT_DYNSYM"):
            return int(section["sh_size"] // self._file.elf.structs.Elf_Sym.sizeof())
        if self.value("DT_HASH"):
            return self._unpack("2I", self._offset("DT_HASH"))[1]
        at = self._offset("DT_GNU_HASH")
        buckets, _, filter_words = self._unpack("3I", at)
        self._file.require(at, 4 * buckets + self._word * filter_words)
        hashed = GNUHashTable(self._file.elf, at, None).get_number_of_symbols()  # type: ignore[arg-type]
        # This table lists no imports, and a file may have nothing else.
        return max(hashed, max(self.relocated, default=0) + 1)

    def _offset(self, tag: str) -> int:
        address = self.value(tag)
        for segment in self._file.segments_of_type("PT_LOAD"):
            if 0 <= (inside := address - segment["p_vaddr"]) < segment["p_filesz"]:
                return int(segment["p_offset"] + inside)
        raise UnreadableError(f"is corrupt: its {tag} table lies outside what is loaded")

    def _table(self, tag: str, size: int) -> bytes:
        return self._file.read(self._offset(tag), size)

    def _unpack(self, layout: str, at: int) -> tuple[int, ...]:
        layout = self._file.order + layout
        return struct.unpack(layout, self._file.read(at, struct.calcsize(layout)))

    def _words(self, data: bytes, width: int) -> np.ndarray:
        count = len(data) // (self._word * width) * width
        return np.frombuffer(data, f"{self._file.order}u{self._word}", count).reshape(-1, width)
