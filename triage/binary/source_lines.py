"""The source file and line of an address, in builds that have DWARF."""

import posixpath
import threading
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from mmap import ACCESS_READ, mmap
from typing import Any, cast

from elftools.dwarf.compileunit import CompileUnit
from elftools.dwarf.ranges import BaseAddressEntry
from elftools.elf.elffile import ELFFile

from triage.binary.addresses import AddressIndex

# pyelftools holds all of the debug sections in memory.
_LARGEST_FILE = 2 << 30
_parsing = threading.Lock()

_Row = tuple[int, int, str, int]


def source_line(index: AddressIndex, address: int) -> tuple[str, int] | None:
    """The source file and line of an address, or None if the DWARF does not say."""
    if index.lines_file is None:
        return None
    with _parsing:
        try:
            table = _line_table(index)
            return table.at(address) if table else None
        except Exception:  # pyelftools raises anything on DWARF that it does not know.
            return None


@lru_cache(maxsize=8)
def _line_table(index: AddressIndex) -> "_LineTable | None":
    path = index.lines_file
    if path is None or path.stat().st_size > _LARGEST_FILE:
        return None
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as stream:
        return _LineTable(ELFFile(cast(BytesIO, stream)))


class _LineTable:
    """Decodes only the compile units that are asked about."""

    def __init__(self, elf: ELFFile) -> None:
        self._dwarf: Any = elf.get_dwarf_info(relocate_dwarf_sections=False)
        self._units = sorted(self._unit_spans())
        self._rows: dict[int, list[_Row]] = {}

    def at(self, address: int) -> tuple[str, int] | None:
        found = bisect_right(self._units, address, key=lambda span: span[0])
        if not found or address >= self._units[found - 1][1]:
            return None
        unit = self._units[found - 1][2]
        if unit not in self._rows:
            self._rows[unit] = sorted(self._decode(self._dwarf.get_CU_at(unit)))
        rows = self._rows[unit]
        found = bisect_right(rows, address, key=lambda row: row[0])
        return rows[found - 1][2:] if found and address < rows[found - 1][1] else None

    def _unit_spans(self) -> Iterator[tuple[int, int, int]]:
        # Clang writes no .debug_aranges unless it is asked to.
        listed = self._dwarf.get_aranges()
        entries = listed.entries if listed else []
        for entry in entries:
            yield entry.begin_addr, entry.begin_addr + entry.length, entry.info_offset
        known = {entry.info_offset for entry in entries}
        for unit in self._dwarf.iter_CUs():
            if unit.cu_offset not in known:
                yield from ((start, end, unit.cu_offset) for start, end in self._spans(unit))

    def _spans(self, unit: CompileUnit) -> Iterator[tuple[int, int]]:
        attributes: Any = unit.get_top_DIE().attributes
        base = attributes["DW_AT_low_pc"].value if "DW_AT_low_pc" in attributes else 0
        if high := attributes.get("DW_AT_high_pc"):
            yield base, high.value + (0 if high.form.startswith("DW_FORM_addr") else base)
        elif ranges := attributes.get("DW_AT_ranges"):
            for entry in self._dwarf.range_lists().get_range_list_at_offset(ranges.value, unit):
                if isinstance(entry, BaseAddressEntry):
                    base = entry.base_address
                else:
                    shift = 0 if entry.is_absolute else base
                    yield shift + entry.begin_offset, shift + entry.end_offset

    def _decode(self, unit: CompileUnit) -> Iterator[_Row]:
        program = self._dwarf.line_program_for_CU(unit)
        # Before DWARF 5, files and folders count from 1.
        padding = [b""] if program["version"] < 5 else []
        folders = padding + list(program["include_directory"])
        paths = padding + [
            posixpath.join(folders[entry.dir_index], entry.name) for entry in program["file_entry"]
        ]
        states = (entry.state for entry in program.get_entries() if entry.state)
        for state, following in pairwise(states):
            if not state.end_sequence and state.line and state.address < following.address:
                path = paths[state.file].decode(errors="replace")
                yield state.address, following.address, path, state.line
