"""An ELF file's code and functions."""

from pathlib import Path

import numpy as np
from elftools.elf.constants import P_FLAGS
from elftools.elf.elffile import ELFFile

from triage.binary.debug_file import debug_file
from triage.binary.elf_symbols import STT_FUNC, STT_GNU_IFUNC, build_id, read_symbols
from triage.binary.image import FunctionTable, Image, cached_table, handler_marks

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
