"""macOS programs, libraries and objects. A fat file holds one for each architecture."""

import struct
from pathlib import Path

import lief

from triage.binary.lief_library import text
from triage.binary.model import Binary, Format, Import, Need, ObjectFile, Symbol, UnreadableError

_ARCHITECTURES = {0x1000007: "x86_64", 7: "i686", 0x100000C: "aarch64"}
_FILE = lief.MachO.Header.FILE_TYPE
_COMMAND = lief.MachO.LoadCommand.TYPE
_N_EXT, _N_TYPE, _N_PEXT, _N_STAB = 0x01, 0x0E, 0x10, 0xE0
_N_WEAK_REF = 0x40
_MH_TWOLEVEL = 0x80
_BINDER = "dyld_stub_binder"  # The loader's own.


def read(path: Path) -> list[Binary]:
    content = path.read_bytes()
    binaries = []
    for part in _slices(content):
        file = _parse(part)
        architecture = _ARCHITECTURES.get(getattr(file.header.cpu_type, "value", 0))
        if architecture and file.header.file_type in (_FILE.EXECUTE, _FILE.DYLIB, _FILE.BUNDLE):
            binaries.append(_linked(path, architecture, file))
    return binaries


def _slices(content: bytes) -> list[bytes]:
    """Cut here, because LIEF passes over a slice that is damaged."""
    layout = {b"\xca\xfe\xba\xbe": ">8xII4x", b"\xca\xfe\xba\xbf": ">8xQQ8x"}.get(content[:4])
    if layout is None:
        return [content]
    end = 8 + int.from_bytes(content[4:8]) * struct.calcsize(layout)
    spans = list(struct.iter_unpack(layout, content[8:end]))
    if not spans or any(offset + size > len(content) for offset, size in spans):
        raise UnreadableError("is truncated or corrupt: an architecture ends past the file's end")
    return [content[offset : offset + size] for offset, size in spans]


def _parse(content: bytes) -> lief.MachO.Binary:
    config = lief.MachO.ParserConfig()
    config.parse_dyld_bindings = config.parse_dyld_rebases = False
    fat = lief.MachO.parse(content, config)
    file = fat.at(0) if fat is not None and fat.size == 1 else None
    if file is None or len(file.commands) < file.header.nb_cmds:
        raise UnreadableError("is truncated or corrupt: its Mach-O headers cannot be read")
    if any(part.file_offset + part.file_size > len(content) for part in file.segments):
        raise UnreadableError("is truncated or corrupt: a segment ends past the file's end")
    return file


def _linked(path: Path, architecture: str, file: lief.MachO.Binary) -> Binary:
    own = [text(each.name) for each in file.libraries if each.command == _COMMAND.ID_DYLIB]
    needs = tuple(
        Need(
            text(each.name),
            is_optional=each.command == _COMMAND.LOAD_WEAK_DYLIB,
            is_reexported=each.command == _COMMAND.REEXPORT_DYLIB,
        )
        for each in file.libraries
        if each.command != _COMMAND.ID_DYLIB
    )
    # An import names its library by number; other numbers mean "wherever it is found".
    libraries = dict(enumerate(needs, 1)) if file.header.flags & _MH_TWOLEVEL else {}
    exported, hidden, imports = [], [], []
    for symbol in file.symbols:
        kind, name = symbol.raw_type, _c_name(symbol.name)
        if symbol.has_export_info or _is_visible(kind):
            exported.append(name)
        elif kind & _N_TYPE and not kind & _N_STAB:
            hidden.append(name)
        elif kind == _N_EXT and not symbol.description & _N_WEAK_REF and name != _BINDER:
            library = libraries.get(symbol.description >> 8)
            imports.append(Import(name, library.name if library else None))
    return Binary(
        path,
        Format.MACH_O,
        architecture,
        file.header.file_type == _FILE.EXECUTE,
        own[0] if own else None,
        needs,
        {name: (Symbol(name),) for name in exported},
        tuple(imports),
        (lambda: map(Symbol, hidden)) if hidden else None,
        rpath=tuple(text(each.path) for each in file.rpaths),
    )


def read_object(path: Path, member: str | None, content: bytes) -> ObjectFile:
    file = _parse(_slices(content)[0])
    symbols = [(_c_name(symbol.name), symbol.raw_type) for symbol in file.symbols]
    visible = frozenset(name for name, kind in symbols if _is_visible(kind))
    hidden = frozenset(name for name, kind in symbols if kind & _N_TYPE and kind & _N_PEXT)
    return ObjectFile(path, member, visible, hidden)


def _is_visible(kind: int) -> bool:
    return bool(kind & _N_TYPE) and kind & (_N_STAB | _N_PEXT | _N_EXT) == _N_EXT


def _c_name(name: str | bytes) -> str:
    return text(name).removeprefix("_")
