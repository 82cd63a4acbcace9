"""Reads what an ELF file's headers ask of the loader: its stack, TLS, alignment and processor."""

import re
import struct

from elftools.elf.constants import P_FLAGS
from elftools.elf.enums import ENUM_DT_FLAGS_1

from triage.binary.elf_dynamic import Dynamic
from triage.binary.elf_file import ElfFile, Header
from triage.binary.model import Demands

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


def read_demands(file: ElfFile, dynamic: Dynamic, architecture: str) -> Demands:
    loaded, stacks = _segments(file, "PT_LOAD"), _segments(file, "PT_GNU_STACK")
    os_abi = str(file.elf["e_ident"]["EI_OSABI"])
    # Without the header, glibc assumes the processor's default, which is executable on x86.
    is_executable = architecture in ("x86_64", "i686")
    return Demands(
        executable_stack=bool(stacks[-1]["p_flags"] & P_FLAGS.PF_X) if stacks else is_executable,
        forbids_dlopen=bool(dynamic.value("DT_FLAGS_1") & ENUM_DT_FLAGS_1["DF_1_NOOPEN"]),
        foreign_os_abi=None if os_abi in _LINUX else os_abi.removeprefix("ELFOSABI_"),
        x86_64_level=_x86_64_level(file) if architecture == "x86_64" else 1,
        static_tls=_static_tls(file, dynamic, architecture),
        alignment=min((each["p_align"] for each in loaded), default=0),
        misaligned_at=min(filter(None, map(_misaligned_at, loaded)), default=0),
    )


def _segments(file: ElfFile, kind: str) -> list[Header]:
    return [each for each in file.segments if each["p_type"] == kind]


def _misaligned_at(segment: Header) -> int:
    distance = int(segment["p_vaddr"] - segment["p_offset"])
    page = max(_SMALLEST_PAGE, 2 * (distance & -distance))
    return page if distance and page <= max(_SMALLEST_PAGE, segment["p_align"]) else 0


def _x86_64_level(file: ElfFile) -> int:
    notes = (file.read(each["p_offset"], each["p_filesz"]) for each in _segments(file, "PT_NOTE"))
    masks = (found[1][0] for note in notes if (found := _ISA_NEEDED.search(note)))
    return max(1, (next(masks, 0) & 0xF).bit_length())


def _static_tls(file: ElfFile, dynamic: Dynamic, architecture: str) -> int:
    """One such variable is enough: the loader places a file's whole block at once."""
    symbols, kinds = dynamic.relocations.T
    rows = (row for kind in _INITIAL_EXEC.get(architecture, ()) for row in symbols[kinds == kind])
    defined = dynamic.symbols.defined
    is_static = any(row == 0 or defined[row] for row in rows)
    return sum(each["p_memsz"] for each in _segments(file, "PT_TLS")) if is_static else 0
