"""Tells what a file is from its first bytes, and reads it. Any fault is an UnreadableError."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from io import BytesIO
from pathlib import Path

from triage.system.binary import archive, elf, macho
from triage.system.binary.model import Binary, Format, ObjectFile, UnreadableError

HEAD = 64
"""As many bytes as `kind_of` looks at."""

_THIN_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")
_FAT_MACH_O = (b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf")
_COFF_MACHINES = (b"\x64\x86", b"\x4c\x01", b"\x64\xaa")
# A Java class begins like a fat file, and has its version, 45 or more, in place of the count.
_MOST_SLICES = 20


class Kind(Enum):
    """Whether a file is the linker's output, its input, or neither."""

    LINKED = auto()
    LINKER_INPUT = auto()
    OTHER = auto()


def kind_of(head: bytes) -> Kind:
    """Tells what a file is from its first `HEAD` bytes."""
    if head.startswith((archive.MAGIC, archive.THIN_MAGIC)) or _object_format(head):
        return Kind.LINKER_INPUT
    return Kind.LINKED if format_of(head) else Kind.OTHER


def head_of(path: Path) -> bytes:
    """The first `HEAD` bytes of a file."""
    with faults(), path.open("rb") as file:
        return file.read(HEAD)


def read_binaries(path: Path) -> list[Binary]:
    """Reads one binary for each architecture; none from what no process loads, as a GPU kernel."""
    head = head_of(path)
    with faults():
        match format_of(head):
            case Format.ELF:
                return elf.read(path)
            case Format.PE:
                from triage.system.binary import pe  # LIEF is slow to import.

                return pe.read(path)
            case Format.MACH_O:
                return macho.read(path)
    raise UnreadableError("is not an ELF, PE or Mach-O file" if head else "is empty")


def read_objects(path: Path) -> list[ObjectFile]:
    """Reads an object file, or those in a static archive."""
    with faults():
        if head_of(path).startswith((archive.MAGIC, archive.THIN_MAGIC)):
            found = (_object(path, name, content) for name, content in archive.members(path))
            return list(filter(None, found))
        return list(filter(None, [_object(path, None, path.read_bytes())]))


def _object(path: Path, member: str | None, content: bytes) -> ObjectFile | None:
    match _object_format(content[:HEAD]):
        case Format.ELF:
            return elf.read_object(path, member, BytesIO(content))
        case Format.PE:
            from triage.system.binary import pe

            return pe.read_object(path, member, content)
        case Format.MACH_O:
            return macho.read_object(path, member, BytesIO(content))
    return None


def format_of(head: bytes) -> Format | None:
    if head.startswith(b"\x7fELF"):
        return Format.ELF
    if head.startswith(b"MZ") and b"\0" in head:
        return Format.PE
    is_fat = head.startswith(_FAT_MACH_O) and int.from_bytes(head[4:8]) <= _MOST_SLICES
    return Format.MACH_O if is_fat or head.startswith(_THIN_MACH_O) else None


def _object_format(head: bytes) -> Format | None:
    if head.startswith(b"\x7fELF") and head[16:18] in (b"\1\0", b"\0\1"):
        return Format.ELF
    if head.startswith(_THIN_MACH_O) and head[12:16] == b"\1\0\0\0":
        return Format.MACH_O
    # COFF has no magic number: only a machine, and no optional header.
    return Format.PE if head.startswith(_COFF_MACHINES) and head[16:18] == b"\0\0" else None


@contextmanager
def faults() -> Iterator[None]:
    """Turns whatever reading a file raises into an UnreadableError."""
    try:
        with warnings.catch_warnings(action="ignore"):  # LIEF's, on numbers it has no name for.
            yield
    except UnreadableError:
        raise
    except OSError as error:
        raise UnreadableError(f"cannot be read: {error.strerror or error}") from error
    except Exception as error:  # On a damaged file the libraries raise anything.
        raise UnreadableError(f"is truncated or corrupt ({error})") from error
