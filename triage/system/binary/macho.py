"""macOS programs, libraries and objects. A fat file holds one for each architecture.

Only the load commands and the tables of names are read. LIEF, which makes an object of every
symbol, takes 1 GB for jaxlib.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from triage.system.binary import model
from triage.system.binary.elf_file import SymbolTable, names_at, uleb128
from triage.system.binary.image import FunctionTable, Image, cached_table, handler_marks
from triage.system.binary.model import Binary, Format, Import, ObjectFile, Symbol, UnreadableError

# The names are those of <mach-o/loader.h> and <mach-o/nlist.h>.
ARCHITECTURES = {0x1000007: "x86_64", 7: "i686", 0x100000C: "aarch64"}
_FAT_LAYOUTS = {b"\xca\xfe\xba\xbe": ">8xII4x", b"\xca\xfe\xba\xbf": ">8xQQ8x"}
_MH_MAGIC, _MH_MAGIC_64 = 0xFEEDFACE, 0xFEEDFACF
_MH_EXECUTE, _MH_DYLIB, _MH_BUNDLE = 2, 6, 8
_MH_TWOLEVEL = 0x80
_LC_SEGMENT, LC_SEGMENT_64, LC_SYMTAB, _LC_ID_DYLIB, _LC_RPATH = 0x1, 0x19, 0x2, 0xD, 0x1C
_LC_LOAD_WEAK_DYLIB, _LC_REEXPORT_DYLIB = 0x18, 0x1F
_LC_LIBRARIES = (0xC, _LC_LOAD_WEAK_DYLIB, _LC_REEXPORT_DYLIB, 0x20, 0x23)
_LC_DYLD_INFO, _LC_DYLD_EXPORTS_TRIE = 0x22, 0x33
_LC_VERSION_MIN_MACOSX, _LC_BUILD_VERSION = 0x24, 0x32
_LC_REQ_DYLD = 0x80000000
_N_EXT, _N_TYPE, _N_PEXT, _N_STAB = 0x01, 0x0E, 0x10, 0xE0
_N_WEAK_REF = 0x40
_BINDER = "dyld_stub_binder"  # The loader's own.
_LONGEST_NAME = 1 << 16


class Slice:
    """The part of an open file that is for one architecture."""

    def __init__(self, stream: IO[bytes], span: range) -> None:
        self._stream, self.span = stream, span
        header = struct.unpack("<2I4x4I", self.read(0, 28))
        magic, self.cpu, self.kind, count, size, self.flags = header
        self.is_64_bit = magic == _MH_MAGIC_64
        self.commands: list[tuple[int, bytes]] = []
        if magic not in (_MH_MAGIC, _MH_MAGIC_64):
            self.cpu = count = size = 0  # PowerPC, or a static archive.
        table, at = self.read(32 if self.is_64_bit else 28, size), 0
        for _ in range(count):
            kind, length = struct.unpack_from("<2I", table, at)
            if length < 8:
                raise UnreadableError("is truncated or corrupt: its Mach-O headers cannot be read")
            self.commands.append((kind & ~_LC_REQ_DYLD, table[at : at + length]))
            at += length
        for segment in self.fields(_LC_SEGMENT, "32x2I") + self.fields(LC_SEGMENT_64, "40x2Q"):
            self._require(*segment)

    def read(self, offset: int, size: int) -> bytes:
        self._require(offset, size)
        self._stream.seek(self.span.start + offset)
        return self._stream.read(size)

    def fields(self, kind: int, layout: str) -> list[tuple[int, ...]]:
        """The numbers that `layout` picks from each command of this kind."""
        return [struct.unpack_from(f"<{layout}", body) for body in self.bodies(kind)]

    def bodies(self, kind: int) -> list[bytes]:
        """The commands of this kind."""
        return [body for each, body in self.commands if each == kind]

    def constants(self) -> Iterator[range]:
        """Where in the whole file its sections of strings and other constants are."""
        for segment in self.bodies(LC_SEGMENT_64):
            for name, size, offset in struct.iter_unpack("<16s24xQI28x", segment[72:]):
                if name.rstrip(b"\0") in (b"__cstring", b"__const"):
                    yield range(self.span.start + offset, self.span.start + offset + size)

    def symbols(self) -> SymbolTable:
        offset, count, strings, size = next(iter(self.fields(LC_SYMTAB, "8x4I")), (0, 0, 0, 0))
        columns = [("name", "<u4"), ("type", "u1"), ("section", "u1"), ("description", "<u2")]
        layout = np.dtype([*columns, ("value", "<u8" if self.is_64_bit else "<u4")])
        entries = np.frombuffer(self.read(offset, count * layout.itemsize), layout)
        names = self.read(strings, size)
        return SymbolTable(entries, names if names.endswith(b"\0") else names + b"\0")

    def _require(self, offset: int, size: int) -> None:
        if size and offset + size > self.span.stop - self.span.start:
            raise UnreadableError("is truncated or corrupt: its headers point past its end")


def read(path: Path) -> list[Binary]:
    with path.open("rb") as stream:
        linked = (s for s in slices(stream) if s.kind in (_MH_EXECUTE, _MH_DYLIB, _MH_BUNDLE))
        return [_linked(path, each) for each in linked if each.cpu in ARCHITECTURES]


def read_object(path: Path, member: str | None, content: bytes) -> ObjectFile:
    table = slices(BytesIO(content))[0].symbols()
    hidden = set(_names(table, _is_hidden(table) & (table.entries["type"] & _N_PEXT > 0)))
    names = [*_names(table, _is_visible(table)), *hidden]
    return ObjectFile(path, member, {name: Symbol(name) for name in names}, hidden)


def slices(stream: IO[bytes]) -> list[Slice]:
    head, size = stream.read(8), stream.seek(0, os.SEEK_END)
    if (layout := _FAT_LAYOUTS.get(head[:4])) is None:
        return [Slice(stream, range(size))]
    stream.seek(8)
    table = stream.read(int.from_bytes(head[4:]) * struct.calcsize(layout))
    spans = [range(start, start + length) for start, length in struct.iter_unpack(layout, table)]
    if not spans or any(span.stop > size for span in spans):
        raise UnreadableError("is truncated or corrupt: an architecture ends past the file's end")
    return [Slice(stream, span) for span in spans]


def _linked(path: Path, file: Slice) -> Binary:
    needs = tuple(
        model.Need(_string_of(body), kind == _LC_LOAD_WEAK_DYLIB, kind == _LC_REEXPORT_DYLIB)
        for kind, body in file.commands
        if kind in _LC_LIBRARIES
    )
    table = file.symbols()
    tries = file.fields(_LC_DYLD_EXPORTS_TRIE, "8x2I") + file.fields(_LC_DYLD_INFO, "40x2I")
    exported = _in_trie(file.read(*tries[0])) if tries else _names(table, _is_visible(table))
    # An import names its library by number; other numbers mean "wherever it is found".
    libraries = dict(enumerate((n.name for n in needs), 1)) if file.flags & _MH_TWOLEVEL else {}
    descriptions = table.entries["description"]
    wanted = (table.entries["type"] == _N_EXT) & (descriptions & _N_WEAK_REF == 0)
    imports = zip(_names(table, wanted), (descriptions[wanted] >> 8).tolist(), strict=True)
    oldest = file.fields(_LC_BUILD_VERSION, "13xBH") + file.fields(_LC_VERSION_MIN_MACOSX, "9xBH")
    return Binary(
        path,
        Format.MACH_O,
        ARCHITECTURES[file.cpu],
        file.kind == _MH_EXECUTE,
        next(map(_string_of, file.bodies(_LC_ID_DYLIB)), None),
        needs,
        {name: (Symbol(name),) for name in exported},
        tuple(Import(name, libraries.get(number)) for name, number in imports if name != _BINDER),
        partial(_hidden_symbols, path, file.span) if _is_hidden(table).any() else None,
        rpath=tuple(map(_string_of, file.bodies(_LC_RPATH))),
        demands=model.Demands(macos=next(((major, minor) for minor, major in oldest), None)),
        constants=tuple(file.constants()) or (file.span,),
    )


def _hidden_symbols(path: Path, span: range, only_data: bool) -> Iterator[Symbol]:
    if only_data:
        return  # The table does not say which they are.
    # The loader never reads these names, so damage to them is no fault of the library.
    with suppress(UnreadableError, OSError), path.open("rb") as stream:
        table = Slice(stream, span).symbols()
        yield from map(Symbol, _names(table, _is_hidden(table)))


def _is_visible(table: SymbolTable) -> NDArray[np.bool_]:
    kinds = table.entries["type"]
    return np.asarray((kinds & _N_TYPE > 0) & (kinds & (_N_STAB | _N_PEXT | _N_EXT) == _N_EXT))


def _is_hidden(table: SymbolTable) -> NDArray[np.bool_]:
    kinds = table.entries["type"]
    return np.asarray((kinds & _N_TYPE > 0) & (kinds & _N_STAB == 0) & ~_is_visible(table))


def _names(table: SymbolTable, rows: NDArray[np.bool_]) -> Iterator[str]:
    offsets = table.entries["name"][rows].tolist()
    return (name.removeprefix("_") for name in names_at(table, offsets))


def _string_of(command: bytes) -> str:
    (offset,) = struct.unpack_from("<8xI", command)
    return command[offset:].partition(b"\0")[0].decode(errors="replace")


def _in_trie(trie: bytes) -> Iterator[str]:
    """The names in an export trie. A node is its own record, if any, and then its edges."""
    pending, seen = [(0, b"")] if trie else [], set()
    while pending:
        node, name = pending.pop()
        if node in seen or len(name) > _LONGEST_NAME:
            raise UnreadableError("is corrupt: its tree of exports does not end")
        seen.add(node)
        size, at = uleb128(trie, node)
        if size:
            yield name.decode(errors="replace").removeprefix("_")
        edges, at = trie[at + size], at + size + 1
        for _ in range(edges):
            end = trie.index(0, at)
            child, following = uleb128(trie, end + 1)
            pending.append((child, name + trie[at:end]))
            at = following


# The names are those of <mach-o/loader.h> and <mach-o/nlist.h>.
_LC_UUID, _LC_FUNCTION_STARTS = 0x1B, 0x26
_S_ATTR_PURE_INSTRUCTIONS = 0x80000000
_N_SECT, _N_TYPE_AND_STAB = 0x0E, 0xEE


def images(path: Path) -> list[Image]:
    """One for each 64-bit architecture. Addresses count from the header, as a dump's offsets do."""
    with path.open("rb") as stream:
        known = (each for each in slices(stream) if each.cpu in ARCHITECTURES and each.is_64_bit)
        return [_image(path, each) for each in known]


def _image(path: Path, file: Slice) -> Image:
    text = [body for body in file.bodies(LC_SEGMENT_64) if body[8:15] == b"__TEXT\0"].pop()
    (base,) = struct.unpack_from("<24xQ", text)
    code = [
        (range(address - base, address - base + size), file.span.start + offset)
        for address, size, offset, flags in struct.iter_unpack("<32xQQI12xI12x", text[72:])
        if flags & _S_ATTR_PURE_INSTRUCTIONS
    ]
    uuid = "".join(body[8:].hex() for body in file.bodies(_LC_UUID))
    make = partial(_table, file, base, [span for span, _ in code])
    table = cached_table(uuid and f"{uuid}-{file.span.start}", path.stat().st_size, make)
    return Image(ARCHITECTURES[file.cpu], code, table, path)


def _table(file: Slice, base: int, code: list[range]) -> FunctionTable:
    symbols = file.symbols()
    strings_at = sum(at for (at,) in file.fields(LC_SYMTAB, "16xI")) + file.span.start
    addresses = symbols.entries["value"].astype(np.int64) - base
    is_function = symbols.entries["type"] & _N_TYPE_AND_STAB == _N_SECT
    is_function &= np.any([(s.start <= addresses) & (addresses < s.stop) for s in code], axis=0)
    listed = [_sums(file.read(*place)) for place in file.fields(_LC_FUNCTION_STARTS, "8x2I")]
    ends = np.array([span.stop for span in code], np.int64)
    bounds = np.unique(np.concatenate([addresses[is_function], *listed, ends]))
    table = np.zeros((4, len(bounds) - 1), np.uint64)
    table[0], table[1] = bounds[:-1], np.diff(bounds)
    rows = np.searchsorted(bounds, addresses[is_function])
    names = symbols.entries["name"][is_function].astype(np.int64)
    has_underscore = np.frombuffer(symbols.strings, np.uint8)[names] == ord("_")
    table[2, rows] = names + has_underscore + strings_at
    table[3, rows] = handler_marks(symbols)[is_function]
    return table


def _sums(encoded: bytes) -> NDArray[np.int64]:
    """The running sums of a list of ULEB128 numbers."""
    data = np.frombuffer(encoded.rstrip(b"\0"), np.uint8).astype(np.int64)
    is_last, places = data < 0x80, np.arange(len(data))
    firsts = np.maximum.accumulate(np.where(np.roll(is_last, 1), places, 0))
    return np.asarray(np.cumsum((data & 0x7F) << 7 * (places - firsts))[is_last])
