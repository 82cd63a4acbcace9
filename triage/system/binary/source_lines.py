"""The source file and line of an address, and the calls inlined there, in builds with DWARF."""

import posixpath
import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from io import BytesIO
from itertools import pairwise
from mmap import ACCESS_READ, mmap
from typing import Any, cast

from elftools.dwarf.ranges import BaseAddressEntry
from elftools.elf.elffile import ELFFile

from triage.system.binary.addresses import AddressIndex

# pyelftools holds all of the debug sections in memory.
_LARGEST_FILE = 2 << 30
_parsing = threading.Lock()

_SCOPES = ("DW_TAG_namespace", "DW_TAG_class_type", "DW_TAG_structure_type")
# GCC puts the code of a local class or a closure below the function that has it.
_HOLDING_CODE = (*_SCOPES, "DW_TAG_subprogram", "DW_TAG_lexical_block")
_ORIGINS = ("DW_AT_abstract_origin", "DW_AT_specification")

Place = tuple[str, int]
_Row = tuple[int, int, str, int]


def source_line(index: AddressIndex, address: int) -> Place | None:
    """The source file and line of an address, or None if the DWARF does not say."""
    # pyelftools is not thread-safe, and raises anything on DWARF that it does not know.
    with _parsing, suppress(Exception):
        if table := _line_table(index):
            return table.at(address)
    return None


def inlined_calls(index: AddressIndex, address: int) -> list[tuple[str, Place]]:
    """Each function that is inlined at an address, with the place of its call. Innermost first."""
    with _parsing, suppress(Exception):
        if table := _line_table(index):
            return table.inlined_at(address)
    return []


@lru_cache(maxsize=8)
def _line_table(index: AddressIndex) -> "_LineTable | None":
    path = index.image.lines_file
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

    def at(self, address: int) -> Place | None:
        if (unit := self._unit_at(address)) is None:
            return None
        if unit not in self._rows:
            self._rows[unit] = sorted(self._decode(self._dwarf.get_CU_at(unit)))
        rows = self._rows[unit]
        found = bisect_right(rows, address, key=lambda row: row[0])
        return rows[found - 1][2:] if found and address < rows[found - 1][1] else None

    def inlined_at(self, address: int) -> list[tuple[str, Place]]:
        if (offset := self._unit_at(address)) is None:
            return []
        unit = self._dwarf.get_CU_at(offset)
        paths, calls = _paths(self._dwarf.line_program_for_CU(unit)), []
        for die in self._enclosing(unit.get_top_DIE(), address):
            if die.tag == "DW_TAG_inlined_subroutine":
                file, line = (die.attributes[f"DW_AT_call_{x}"].value for x in ("file", "line"))
                calls.append((_name_of(die), (paths[file], line)))
        return calls[::-1]

    def _enclosing(self, parent: Any, address: int) -> list[Any]:
        """The functions and blocks below `parent` that hold the address, outermost first."""
        for die in parent.iter_children():
            if any(start <= address < end for start, end in self._spans(die)):
                return [die, *self._enclosing(die, address)]
            if die.tag in _HOLDING_CODE and (inner := self._enclosing(die, address)):
                return inner
        return []

    def _unit_at(self, address: int) -> int | None:
        found = bisect_right(self._units, address, key=lambda span: span[0])
        return self._units[found - 1][2] if found and address < self._units[found - 1][1] else None

    def _unit_spans(self) -> Iterator[tuple[int, int, int]]:
        # Clang writes no .debug_aranges unless it is asked to.
        listed = self._dwarf.get_aranges()
        entries = listed.entries if listed else []
        for entry in entries:
            yield entry.begin_addr, entry.begin_addr + entry.length, entry.info_offset
        known = {entry.info_offset for entry in entries}
        for unit in self._dwarf.iter_CUs():
            if unit.cu_offset not in known:
                spans = self._spans(unit.get_top_DIE())
                yield from ((start, end, unit.cu_offset) for start, end in spans)

    def _spans(self, die: Any) -> Iterator[tuple[int, int]]:
        if high := die.attributes.get("DW_AT_high_pc"):
            low = die.attributes["DW_AT_low_pc"].value
            yield low, high.value + (0 if high.form.startswith("DW_FORM_addr") else low)
        elif ranges := die.attributes.get("DW_AT_ranges"):
            base = getattr(die.cu.get_top_DIE().attributes.get("DW_AT_low_pc"), "value", 0)
            for entry in self._dwarf.range_lists().get_range_list_at_offset(ranges.value, die.cu):
                if isinstance(entry, BaseAddressEntry):
                    base = entry.base_address
                else:
                    shift = 0 if entry.is_absolute else base
                    yield shift + entry.begin_offset, shift + entry.end_offset

    def _decode(self, unit: Any) -> Iterator[_Row]:
        program = self._dwarf.line_program_for_CU(unit)
        paths = _paths(program)
        states = (entry.state for entry in program.get_entries() if entry.state)
        for state, following in pairwise(states):
            if not state.end_sequence and state.line and state.address < following.address:
                yield state.address, following.address, paths[state.file], state.line


def _paths(program: Any) -> list[str]:
    """The files of a line program, by number. Before DWARF 5, files and folders count from 1."""
    padding = [b""] if program["version"] < 5 else []
    folders = padding + list(program["include_directory"])
    paths = (posixpath.join(folders[each.dir_index], each.name) for each in program["file_entry"])
    return [path.decode(errors="replace") for path in (*padding, *paths)]


def _name_of(die: Any) -> str:
    """The function's mangled name, or its plain one. Either may be in a declaration of it."""
    while "DW_AT_linkage_name" not in die.attributes:
        if not (origin := next((each for each in _ORIGINS if each in die.attributes), None)):
            break
        die = die.get_DIE_from_attribute(origin)
    if mangled := die.attributes.get("DW_AT_linkage_name"):
        return str(mangled.value.decode(errors="replace"))
    names = [die.attributes["DW_AT_name"].value]
    while (die := die.get_parent()) and die.tag in _SCOPES:
        names.append(getattr(die.attributes.get("DW_AT_name"), "value", b"(anonymous namespace)"))
    return b"::".join(reversed(names)).decode(errors="replace")
