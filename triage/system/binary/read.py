"""Tells what a file is from its first bytes, and reads it. Any fault is an UnreadableError."""

import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from importlib import import_module
from pathlib import Path
from types import ModuleType

from triage.system.binary.model import Binary, Format, ObjectFile, UnreadableError

HEAD = 64
"""As many bytes as `kind_of` looks at."""

_READERS = {Format.ELF: "elf", Format.PE: "pe", Format.MACH_O: "macho"}
_THIN_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")
_FAT_MACH_O = (b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf")
_COFF_MACHINES = (b"\x64\x86", b"\x4c\x01", b"\x64\xaa")
# A Java class begins like a fat file, and has its version, 45 or more, in place of the count.
_MOST_SLICES = 20


class FileKind(Enum):
    """Whether a file is the linker's output, its input, or neither."""

    LINKED = auto()
    LINKER_INPUT = auto()
    OTHER = auto()


def kind_of(head: bytes) -> FileKind:
    """Tells what a file is from its first `HEAD` bytes."""
    if head.startswith((MAGIC, THIN_MAGIC)) or _object_format(head):
        return FileKind.LINKER_INPUT
    return FileKind.LINKED if format_of(head) else FileKind.OTHER


def head_of(path: Path) -> bytes:
    """The first `HEAD` bytes of a file."""
    with faults(), path.open("rb") as file:
        return file.read(HEAD)


def read_binaries(path: Path) -> list[Binary]:
    """Reads one binary for each architecture; none from what no process loads, as a GPU kernel."""
    head = head_of(path)
    if not (kind := format_of(head)):
        raise UnreadableError("is not an ELF, PE or Mach-O file" if head else "is empty")
    with faults():
        return list(_reader(kind).read(path))


def _reader(kind: Format) -> ModuleType:
    """The module with `read` and `read_object` for a format. LIEF is slow to import."""
    return import_module(f"triage.system.binary.{_READERS[kind]}")


def read_objects(path: Path) -> list[ObjectFile]:
    """Reads an object file, or those in a static archive."""
    with faults():
        is_archive = head_of(path).startswith((MAGIC, THIN_MAGIC))
        return [
            _reader(kind).read_object(path, member, content)
            for member, content in (members(path) if is_archive else [(None, path.read_bytes())])
            if (kind := _object_format(content[:HEAD]))
        ]


def archive_index(path: Path) -> bytes:
    """The names that a GNU archive defines, each between NUL bytes, without reading its members."""
    with faults(), path.open("rb") as file:
        header = _HEADER.fullmatch(file.read(len(MAGIC) + 60)[len(MAGIC) :])
        if not header or header[1].rstrip() != b"/":
            return b""
        table = file.read(min(int(header[2]), path.stat().st_size))
    return b"\0" + table[4 + 4 * int.from_bytes(table[:4]) :]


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


MAGIC, THIN_MAGIC = b"!<arch>\n", b"!<thin>\n"

_HEADER = re.compile(rb"(.{16}).{32}(\d[\d ]{9})`\n", re.DOTALL)
_NAME_END = re.compile(rb"/\n|\0|\Z")
_LONGEST_NAME = 4096


def members(path: Path) -> Iterator[tuple[str, bytes]]:
    """Each member's name and content. A thin archive only names files that lie beside it."""
    end, long_names = path.stat().st_size, b""
    with path.open("rb") as file:
        is_thin = file.read(len(MAGIC)) == THIN_MAGIC
        while line := file.read(60):
            if not (header := _HEADER.fullmatch(line)):
                raise UnreadableError("is truncated or corrupt: a member's header is damaged")
            name = header[1].rstrip()
            is_index = name.startswith(b"/") and not name[1:].isdigit()
            size = 0 if is_thin and not is_index else int(header[2])
            if file.tell() + size > end:
                raise UnreadableError("is truncated or corrupt: a member is cut off")
            content = file.read(size + size % 2)[:size]
            if is_index:
                long_names = content if name == b"//" else long_names
                continue
            member, content = _named(name, content, long_names)
            if is_thin and (outside := path.parent / member).is_file():
                content = outside.read_bytes()
            yield member, content


def _named(name: bytes, content: bytes, long_names: bytes) -> tuple[str, bytes]:
    if name.startswith(b"#1/"):
        length = int(name[3:])
        return os.fsdecode(content[:length].rstrip(b"\0")), content[length:]
    if name.startswith(b"/"):
        start = int(name[1:])
        name = _NAME_END.split(long_names[start : start + _LONGEST_NAME], 1)[0]
    return os.fsdecode(name.removesuffix(b"/")), content
