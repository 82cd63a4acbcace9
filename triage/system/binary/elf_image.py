"""An ELF file's code and functions, with the symbols and DWARF that were split from it."""

import os
import zlib
from pathlib import Path

import numpy as np
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from triage.system.binary.elf_symbols import (
    STT_FUNC,
    STT_GNU_IFUNC,
    build_id,
    read_symbols,
    section_bytes,
)
from triage.system.binary.image import FunctionTable, Image, cached_table, handler_marks

DEBUG_FOLDER = Path("/usr/lib/debug")
"""Where packages install the debug information that was split from their binaries."""


def debug_file(path: Path, elf: ELFFile) -> Path | None:
    """Finds the debug file of this very build, by build ID or else by `.gnu_debuglink`."""
    places, checksum = [], None
    if identity := build_id(path):
        places.append(DEBUG_FOLDER / ".build-id" / identity[:2] / f"{identity[2:]}.debug")
    if section := elf.get_section_by_name(".gnu_debuglink"):
        link = section_bytes(section)
        name = Path(os.fsdecode(link.partition(b"\0")[0])).name
        checksum = int.from_bytes(link[-4:], "little" if elf.little_endian else "big")
        home = path.resolve().parent
        mirror = DEBUG_FOLDER / home.relative_to(home.anchor)
        places += [folder / name for folder in (home, home / ".debug", mirror)]
    for place in places:
        if not os.access(place, os.R_OK) or not place.is_file() or place.samefile(path):
            continue
        # The checksum takes a pass over what may be gigabytes.
        is_same_build = build_id(place) == identity if identity else _crc(place) == checksum
        if is_same_build:
            return place
    return None


def _crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
    return crc


_MACHINES = {"EM_X86_64": "x86_64", "EM_386": "i686", "EM_AARCH64": "aarch64"}


def images(path: Path) -> list[Image]:
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        is_relocatable = elf["e_type"] != "ET_EXEC"
        is_program = not is_relocatable or any(elf.iter_segments("PT_INTERP"))
        code = [
            (range(part["p_vaddr"], part["p_vaddr"] + part["p_filesz"]), part["p_offset"])
            for part in elf.iter_segments("PT_LOAD")
            if part["p_flags"] & P_FLAGS.PF_X
        ]
        sources = [path, *filter(None, [debug_file(path, elf)])]
    names_file = _first_with(".symtab", sources) or path
    size = names_file.stat().st_size
    return [
        Image(
            _MACHINES.get(elf["e_machine"], ""),
            code,
            cached_table(build_id(names_file), size, lambda: _table(names_file)),
            names_file,
            is_relocatable,
            elf["e_entry"] if is_program else None,
            _first_with(".debug_line", sources),
        )
    ]


def _first_with(section: str, paths: list[Path]) -> Path | None:
    for path in paths:
        with path.open("rb") as stream:
            if ELFFile(stream).has_section(section):
                return path
    return None


def _table(path: Path) -> FunctionTable:
    with path.open("rb") as stream:
        elf = ELFFile(stream)
        for kind in ("SHT_SYMTAB", "SHT_DYNSYM"):
            if symbols := read_symbols(elf, kind):
                break
        else:
            return np.zeros((4, 0), np.uint64)
        strings_at = elf.get_section(next(elf.iter_sections(kind))["sh_link"])["sh_offset"]
    entries = symbols.entries
    names = entries["name"].astype(np.uint64) + np.uint64(strings_at)
    table = np.array([entries["value"], entries["size"], names, handler_marks(symbols)], np.uint64)
    functions = np.isin(symbols.types, (STT_FUNC, STT_GNU_IFUNC)) & symbols.defined
    table = table[:, functions & (entries["size"] > 0)]
    # Stable, so that of several names for one address the last wins, as in llvm-symbolizer.
    return np.ascontiguousarray(table[:, np.argsort(table[0], kind="stable")])
