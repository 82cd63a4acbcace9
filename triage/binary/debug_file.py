"""Finds the symbols and DWARF that were split from an ELF file, where GDB would look."""

import os
import zlib
from pathlib import Path

from elftools.elf.elffile import ELFFile

from triage.binary.elf_symbols import build_id, section_bytes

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
