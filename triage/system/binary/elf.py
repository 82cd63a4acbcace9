"""ELF programs, libraries and objects: their symbols, their code, and their debug files."""

import os
import re
import struct
import sys
import zlib
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
from elftools.common.exceptions import ELFError
from elftools.elf.constants import P_FLAGS, SH_FLAGS
from elftools.elf.enums import ENUM_DT_FLAGS, ENUM_DT_FLAGS_1, ENUM_SH_TYPE_BASE

from triage.system import files
from triage.system.binary import elf_file as sym
from triage.system.binary import model
from triage.system.binary.elf_file import Dynamic, ElfFile, Header
from triage.system.binary.image import FunctionTable, Image, cached_table, handler_marks
from triage.system.binary.model import Binary, Binding, Format, ObjectFile, Symbol, UnreadableError

_SMALLEST_PAGE = 4096
_LINUX = ("ELFOSABI_SYSV", "ELFOSABI_LINUX", "ELFOSABI_ARM_AEABI")
# The relocations that put a variable at a fixed distance from the thread pointer (TPOFF, TPREL).
_INITIAL_EXEC = {
    "x86_64": (18,),
    "i686": (14, 37),
    "aarch64": (1030,),
    "armv7l": (19,),
    "ppc64le": (73,),
    "s390x": (56,),
    "riscv64": (11,),
    "loongarch64": (11,),
}
# GNU_PROPERTY_X86_ISA_1_NEEDED, its size, and a bit for each level.
_ISA_NEEDED = re.compile(re.escape(struct.pack("<II", 0xC0008002, 4)) + rb"(.)", re.DOTALL)


def read_demands(file: ElfFile, dynamic: Dynamic, architecture: str) -> model.Demands:
    loaded, stacks = file.segments_of_type("PT_LOAD"), file.segments_of_type("PT_GNU_STACK")
    os_abi = str(file.elf["e_ident"]["EI_OSABI"])
    # Without the header, glibc assumes the processor's default, which is executable on x86.
    is_executable = architecture in ("x86_64", "i686")
    return model.Demands(
        executable_stack=bool(stacks[-1]["p_flags"] & P_FLAGS.PF_X) if stacks else is_executable,
        forbids_dlopen=bool(dynamic.value("DT_FLAGS_1") & ENUM_DT_FLAGS_1["DF_1_NOOPEN"]),
        foreign_os_abi=None if os_abi in _LINUX else os_abi.removeprefix("ELFOSABI_"),
        x86_64_level=_x86_64_level(file) if architecture == "x86_64" else 1,
        static_tls=_static_tls(file, dynamic, architecture),
        alignment=min((each["p_align"] for each in loaded), default=0),
        misaligned_at=min(filter(None, map(_misaligned_at, loaded)), default=0),
    )


def _misaligned_at(segment: Header) -> int:
    distance = int(segment["p_vaddr"] - segment["p_offset"])
    page = max(_SMALLEST_PAGE, 2 * (distance & -distance))
    return page if distance and page <= max(_SMALLEST_PAGE, segment["p_align"]) else 0


def _x86_64_level(file: ElfFile) -> int:
    notes = (file.read(s["p_offset"], s["p_filesz"]) for s in file.segments_of_type("PT_NOTE"))
    masks = (found[1][0] for note in notes if (found := _ISA_NEEDED.search(note)))
    return max(1, (next(masks, 0) & 0xF).bit_length())


def _static_tls(file: ElfFile, dynamic: Dynamic, architecture: str) -> int:
    """One such variable is enough: the loader places a file's whole block at once."""
    symbols, kinds = dynamic.relocations.T
    rows = (row for kind in _INITIAL_EXEC.get(architecture, ()) for row in symbols[kinds == kind])
    defined = dynamic.symbols.defined
    is_static = any(row == 0 or defined[row] for row in rows)
    return sum(each["p_memsz"] for each in file.segments_of_type("PT_TLS")) if is_static else 0


SLIM_LTO_MARK = "__gnu_lto_slim"

# Spelled as in wheel tags. Any other machine is a GPU or the like, with a loader of its own.
_ARCHITECTURES = {
    "EM_X86_64": "x86_64",
    "EM_386": "i686",
    "EM_AARCH64": "aarch64",
    "EM_ARM": "armv7l",
    "EM_PPC64": "ppc64le",
    "EM_S390": "s390x",
    "EM_RISCV": "riscv64",
    "EM_LOONGARCH": "loongarch64",
}
_BINDINGS = {sym.STB_WEAK: Binding.WEAK, sym.STB_GNU_UNIQUE: Binding.UNIQUE}
_DATA = (sym.STT_OBJECT, sym.STT_TLS)
_STV_INTERNAL, _STV_HIDDEN, _STV_PROTECTED = 1, 2, 3
_FIRST_VERSION, _NOT_DEFAULT_VERSION = 2, 0x8000
# GCC's own table: name, comdat group, kind, visibility, size and slot.
_LTO_SYMBOL = re.compile(rb"([^\0]*)\0[^\0]*\0(.)(.).{12}", re.DOTALL)
_LTO_DEFINED, _LTO_UNDEFINED, _LTO_WEAK_UNDEFINED = b"\0", b"\2", b"\3"
_NOBITS = ENUM_SH_TYPE_BASE["SHT_NOBITS"]
_LARGEST_KEPT = 256
_DAMAGE = (ELFError, UnreadableError, OSError, LookupError, ValueError, struct.error)


def read(path: Path) -> list[Binary]:
    with path.open("rb") as stream:
        file = ElfFile(stream)
        architecture = _ARCHITECTURES.get(str(file.elf["e_machine"]))
        if file.elf["e_type"] not in ("ET_EXEC", "ET_DYN") or not architecture:
            return []
        if any(section["sh_type"] == _NOBITS for section in file.sections_named(".text\0")):
            return []  # Debug information that was split from its binary.
        if architecture == "ppc64le" and not file.elf.little_endian:
            architecture = "ppc64"
        for segment in file.segments_of_type("PT_LOAD"):
            file.require(segment["p_offset"], segment["p_filesz"])
        if dynamic := file.segments_of_type("PT_DYNAMIC"):
            return [_linked(path, architecture, file, Dynamic(file, dynamic[0]))]
        if file.elf["e_type"] == "ET_DYN":
            raise UnreadableError("is corrupt: it is a shared library without a dynamic section")
        return [Binary(path, Format.ELF, architecture, True, None, (), {}, ())]


def _linked(path: Path, architecture: str, file: ElfFile, dynamic: Dynamic) -> Binary:
    soname = next(iter(dynamic.strings("DT_SONAME")), None)
    flags = dynamic.value("DT_FLAGS_1")
    is_marked = file.elf["e_type"] == "ET_EXEC" or flags & ENUM_DT_FLAGS_1["DF_1_PIE"]
    # Some libraries, libc for one, name an interpreter so that they can be run.
    is_library = soname or ".so" in path.name or not file.segments_of_type("PT_INTERP")
    is_program = bool(is_marked or not is_library)
    needed = list(dynamic.needed_versions())
    required: dict[str, list[str]] = {name: [] for name in dynamic.strings("DT_NEEDED")}
    for _, library, version, is_required in needed:
        if is_required and library in required:
            required[library].append(version)
    exports, imports, looked_up = _symbols(dynamic, needed, is_program)
    if dynamic.has("DT_SYMBOLIC") or dynamic.value("DT_FLAGS") & ENUM_DT_FLAGS["DF_SYMBOLIC"]:
        # The file comes first in its own scope, but a unique symbol has one home in a process.
        looked_up = {name for name in looked_up if exports[name][0].binding is Binding.UNIQUE}
    runpath = _folders(dynamic.strings("DT_RUNPATH"))
    needs = [model.Need(name, versions=tuple(versions)) for name, versions in required.items()]
    needs += [model.Need(name, is_reexported=True) for name in dynamic.strings("DT_FILTER")]
    needs += [model.Need(name, True, True) for name in dynamic.strings("DT_AUXILIARY")]
    constants = file.sections_named(".rodata")
    return Binary(
        path,
        Format.ELF,
        architecture,
        is_program,
        soname,
        tuple(needs),
        exports,
        tuple(imports),
        partial(_hidden_symbols, path, exports) if file.section_of_type("SHT_SYMTAB") else None,
        rpath=() if runpath else _folders(dynamic.strings("DT_RPATH")),
        runpath=runpath,
        skips_default_folders=bool(flags & ENUM_DT_FLAGS_1["DF_1_NODEFLIB"]),
        versions=frozenset(dynamic.defined_versions().values()),
        looked_up=frozenset(looked_up),
        producers=_producers(file),
        has_dwarf=bool(file.sections_named(".debug_info\0")),
        segments=_segments(file),
        demands=read_demands(file, dynamic, architecture),
        constants=tuple(range(s["sh_offset"], s["sh_offset"] + s["sh_size"]) for s in constants),
    )


def _symbols(
    dynamic: Dynamic, needed: list[tuple[int, str, str, bool]], is_program: bool
) -> tuple[dict[str, tuple[Symbol, ...]], list[model.Import], set[str]]:
    table, defined = dynamic.symbols, dynamic.defined_versions()
    sources = {index: (library, version) for index, library, version, _ in needed}
    versions = defined | {index: version for index, (_, version) in sources.items()}
    relocated, versyms = set(dynamic.relocated), dynamic.version_indices()
    exports: dict[str, tuple[Symbol, ...]] = {}
    imports, looked_up = [], set()
    for row, (name, info, other, section, value, size) in enumerate(table.rows()):
        versym = versyms[row]
        binding, kind, index = info >> 4, info & 0xF, versym & ~_NOT_DEFAULT_VERSION
        if binding == sym.STB_LOCAL or other & 3 in (_STV_INTERNAL, _STV_HIDDEN):
            continue
        is_copy = is_program and kind == sym.STT_OBJECT
        if (section == sym.SHN_UNDEF or is_copy) and row in relocated and binding != sym.STB_WEAK:
            imports.append(model.Import(name, *sources.get(index, (None, None))))
        if section == sym.SHN_UNDEF or (section == sym.SHN_ABS and name == versions.get(index)):
            continue
        symbol = Symbol(
            name,
            kind in _DATA,
            _BINDINGS.get(binding, Binding.STRONG),
            size,
            None if kind == sym.STT_TLS else value,
            versions.get(index),
            not versym & _NOT_DEFAULT_VERSION,
            index <= _FIRST_VERSION,
        )
        exports[name] = (*exports.get(name, ())[:64], symbol)
        if row in relocated and other & 3 != _STV_PROTECTED:
            looked_up.add(name)
    return exports, imports, looked_up


def _hidden_symbols(path: Path, exported: Container[str], only_data: bool) -> Iterator[Symbol]:
    # The loader never reads this table, so damage to it is no fault of the library.
    with suppress(*_DAMAGE), path.open("rb") as stream:
        table = ElfFile(stream).symbol_table()
        is_code_or_data = ~np.isin(table.types, (sym.STT_FILE, sym.STT_SECTION))
        wanted = np.isin(table.types, _DATA) if only_data else is_code_or_data
        for name, info, _, _, value, size in table.rows(wanted & table.defined):
            if name not in exported:
                address = None if info & 0xF == sym.STT_TLS else value
                yield Symbol(name, info & 0xF in _DATA, Binding.STRONG, size, address)


def _folders(lists: list[str]) -> tuple[str, ...]:
    """An empty one stays: even an empty RUNPATH switches off every RPATH."""
    return tuple(dict.fromkeys(folder for each in lists for folder in each.split(":")))


def _producers(file: ElfFile) -> str:
    comments = map(file.content, file.sections_named(".comment\0")[:1])
    return b"".join(comments).replace(b"\0", b" ").decode(errors="replace")


def _segments(file: ElfFile) -> tuple[model.Segment, ...]:
    """What turns read-only after relocation comes first, as it lies within a writable segment."""
    return tuple(
        model.Segment(
            range(each["p_vaddr"], each["p_vaddr"] + each["p_memsz"]),
            each["p_offset"],
            min(each["p_filesz"], max(0, file.elf.stream_len - each["p_offset"])),
            kind == "PT_LOAD" and bool(each["p_flags"] & P_FLAGS.PF_W),
        )
        for kind in ("PT_GNU_RELRO", "PT_LOAD")
        for each in file.segments_of_type(kind)
        if each["p_offset"] <= file.elf.stream_len
    )


def read_object(path: Path, member: str | None, content: bytes) -> ObjectFile:
    file = ElfFile(BytesIO(content))
    found = ObjectFile(path, member, producers=_producers(file), checksum=zlib.crc32(content))
    found.has_dwarf = bool(file.sections_named(".debug_info\0"))
    found.has_initializer = bool(file.section_of_type("SHT_INIT_ARRAY"))
    ordinary = min(len(file.sections), sym.SHN_LORESERVE)
    constants = {each["index"] for each in file.sections_named(".data.rel.ro")}
    for name, info, other, index, value, size in file.symbol_table().rows():
        name, binding, kind = sys.intern(name), info >> 4, info & 0xF
        if kind == sym.STT_FILE:
            found.source = found.source or name
        elif index == sym.SHN_UNDEF:
            found.undefined.update([name] * (binding == sym.STB_GLOBAL))
        elif name and kind != sym.STT_SECTION:
            section = file.sections[index if index < ordinary else 0]
            is_strong = binding == sym.STB_GLOBAL and index != sym.SHN_COMMON
            is_strong = is_strong and not section["sh_flags"] & SH_FLAGS.SHF_GROUP
            strength = Binding.STRONG if is_strong else Binding.WEAK
            symbol = Symbol(name, kind in _DATA, strength, size)
            is_writable = section["sh_flags"] & SH_FLAGS.SHF_WRITE and index not in constants
            if symbol.is_data and is_writable:
                found.variables.append(name)
            if binding == sym.STB_LOCAL:
                found.private[name] = symbol
                continue
            found.exports[name] = symbol
            found.hidden.update([name] * (other & 3 in (_STV_INTERNAL, _STV_HIDDEN)))
            start, kept = section["sh_offset"] + value, min(size, _LARGEST_KEPT)
            is_stored = section["sh_type"] != _NOBITS
            found.contents[name] = content[start : start + kept] if is_stored else bytes(kept)
    if found.exports.pop(SLIM_LTO_MARK, None):
        found.is_slim_lto = True
        for section in file.sections_named(".gnu.lto_.symtab"):
            _read_lto_symbols(file.content(section), found)
    return found


def _read_lto_symbols(table: bytes, found: ObjectFile) -> None:
    at = 0
    while entry := _LTO_SYMBOL.match(table, at):
        name, at = entry[1].decode(errors="replace"), entry.end()
        if entry[2] == _LTO_UNDEFINED:
            found.undefined.add(name)
        elif entry[2] != _LTO_WEAK_UNDEFINED:
            binding = Binding.STRONG if entry[2] == _LTO_DEFINED else Binding.WEAK
            found.exports[name] = Symbol(name, binding=binding)
            found.hidden.update([name] * (entry[3] >= b"\2"))


def source_names(path: Path) -> set[str]:
    """The source files that a linked file's symbol table names. A stripped file has none."""
    with path.open("rb") as stream:
        table = ElfFile(stream).symbol_table()
    return {name for name, *_ in table.rows(table.types == sym.STT_FILE)}


def dwarf_file(binary: Binary) -> Path | None:
    """The file that has its DWARF: itself, or one that was split from it."""
    if binary.has_dwarf:
        return binary.path
    with suppress(*_DAMAGE), binary.path.open("rb") as stream:
        return _first_with(".debug_info", _debug_files(binary.path, ElfFile(stream)))
    return None


DEBUG_FOLDER = Path("/usr/lib/debug")
"""Where packages install the debug information that was split from their binaries."""


def _debug_files(path: Path, file: ElfFile) -> Iterator[Path]:
    """The debug files of this very build, by build ID or else by `.gnu_debuglink`."""
    places, checksum = [], None
    if identity := file.build_id():
        places.append(DEBUG_FOLDER / ".build-id" / identity[:2] / f"{identity[2:]}.debug")
    for link in map(file.content, file.sections_named(".gnu_debuglink")):
        name = Path(os.fsdecode(link.partition(b"\0")[0])).name
        (checksum,) = struct.unpack(f"{file.order}I", link[-4:])
        home = path.resolve().parent
        mirror = DEBUG_FOLDER / home.relative_to(home.anchor)
        places += [folder / name for folder in (home, home / ".debug", mirror)]
    for place in (each for each in places if os.path.isfile(each)):  # noqa: PTH113
        with suppress(*_DAMAGE), place.open("rb") as stream:
            # The checksum takes a pass over what may be gigabytes.
            is_same = ElfFile(stream).build_id() == identity
            if is_same and (identity or files.crc32(place) == checksum):
                yield place


def images(path: Path) -> list[Image]:
    with path.open("rb") as stream:
        file = ElfFile(stream)
        sources, identity = [path, *_debug_files(path, file)], file.build_id()
    is_relocatable = file.elf["e_type"] != "ET_EXEC"
    is_program = not is_relocatable or file.segments_of_type("PT_INTERP")
    code = [
        (range(part["p_vaddr"], part["p_vaddr"] + part["p_filesz"]), part["p_offset"])
        for part in file.segments_of_type("PT_LOAD")
        if part["p_flags"] & P_FLAGS.PF_X
    ]
    names_file = _first_with(".symtab", sources) or path
    table = cached_table(identity, names_file.stat().st_size, lambda: _table(names_file))
    machine = _ARCHITECTURES.get(file.elf["e_machine"], "")
    lines_file = _first_with(".debug_line", sources)
    entry = file.elf["e_entry"] if is_program else None
    return [Image(machine, code, table, names_file, is_relocatable, entry, lines_file)]


def _first_with(section: str, paths: Iterable[Path]) -> Path | None:
    for path in paths:
        with path.open("rb") as stream:
            if ElfFile(stream).sections_named(f"{section}\0"):
                return path
    return None


def _table(path: Path) -> FunctionTable:
    with path.open("rb") as stream:
        file = ElfFile(stream)
        kind = "SHT_SYMTAB" if file.section_of_type("SHT_SYMTAB") else "SHT_DYNSYM"
        if not ((symbols := file.symbol_table(kind)) and (section := file.section_of_type(kind))):
            return np.zeros((4, 0), np.uint64)
    strings_at = file.sections[section["sh_link"]]["sh_offset"]
    entries = symbols.entries
    names = entries["name"].astype(np.uint64) + np.uint64(strings_at)
    table = np.array([entries["value"], entries["size"], names, handler_marks(symbols)], np.uint64)
    functions = np.isin(symbols.types, (sym.STT_FUNC, sym.STT_GNU_IFUNC)) & symbols.defined
    table = table[:, functions & (entries["size"] > 0)]
    # Stable, so that of several names for one address the last wins, as in llvm-symbolizer.
    return np.ascontiguousarray(table[:, np.argsort(table[0], kind="stable")])
