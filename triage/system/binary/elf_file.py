"""An ELF file's headers, with every offset and count checked against the file's size."""

from collections.abc import Iterator
from typing import IO, Any

from elftools.common.utils import struct_parse
from elftools.elf.elffile import ELFFile

from triage.system.binary.elf_symbols import SymbolTable, decode_symbols
from triage.system.binary.model import UnreadableError

Header = Any
"""pyelftools' record of a section or segment. Its richer objects parse whole tables at once."""

# Linkers share the tails of names, but never this much.
_MOST_SHARING = 32


class ElfFile:
    """The segments and sections of an open ELF file."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.elf = elf = ELFFile(stream)
        self.order = "<" if elf.little_endian else ">"
        self.segments = self._table(elf.structs.Elf_Phdr, elf["e_phoff"], elf.num_segments())
        self.sections = self._table(elf.structs.Elf_Shdr, elf["e_shoff"], elf.num_sections())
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

    def section_of_type(self, kind: str) -> Header | None:
        return next((section for section in self.sections if section["sh_type"] == kind), None)

    def full_symbol_table(self) -> SymbolTable | None:
        """The `.symtab`, or None if the file is stripped."""
        if (section := self.section_of_type("SHT_SYMTAB")) is None:
            return None
        strings = self.content(self.sections[section["sh_link"]])
        return decode_symbols(self.elf, self.content(section), strings)

    def _table(self, layout: Any, offset: int, count: int) -> list[Header]:
        size = layout.sizeof()
        self.require(offset, count * size)
        return [struct_parse(layout, self.elf.stream, offset + i * size) for i in range(count)]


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
