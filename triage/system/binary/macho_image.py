"""A Mach-O file's code and functions. A stripped file still says where each function starts."""

import struct
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from triage.system.binary.image import FunctionTable, Image, cached_table, handler_marks
from triage.system.binary.macho import ARCHITECTURES, LC_SEGMENT_64, LC_SYMTAB, Slice, slices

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
    segments = [body for kind, body in file.commands if kind == LC_SEGMENT_64]
    text = [body for body in segments if body[8:24].rstrip(b"\0") == b"__TEXT"].pop()
    (base,) = struct.unpack_from("<24xQ", text)
    code = [
        (range(address - base, address - base + size), file.span.start + offset)
        for address, size, offset, flags in struct.iter_unpack("<32xQQI12xI12x", text[72:])
        if flags & _S_ATTR_PURE_INSTRUCTIONS
    ]
    uuid = "".join(body[8:].hex() for kind, body in file.commands if kind == _LC_UUID)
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
