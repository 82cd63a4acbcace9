"""Windows programs, DLLs and objects."""

from pathlib import Path

import lief

from triage.system.binary import model
from triage.system.binary.model import Binary, Format, Import, Need, Symbol, UnreadableError

_ARCHITECTURES = {0x8664: "x86_64", 0x14C: "i686", 0xAA64: "aarch64"}

lief.logging.disable()  # What it finds wrong with a file we report ourselves.


def read(path: Path) -> list[Binary]:
    config = lief.PE.ParserConfig()
    config.parse_reloc = config.parse_rsrc = config.parse_signature = False
    with path.open("rb") as stream:  # LIEF cannot open a name that is not UTF-8.
        file = lief.PE.parse(stream.read(), config)
    if file is None:
        raise UnreadableError("is truncated or corrupt: its PE headers cannot be read")
    size = path.stat().st_size
    end = max((s.pointerto_raw_data + s.sizeof_raw_data for s in file.sections), default=size + 1)
    if end > size or len(file.sections) < file.header.numberof_sections:
        raise UnreadableError(f"is truncated or corrupt: its sections end past its {size:,} bytes")
    # The machine is a plain number if LIEF has no name for it.
    machine = getattr(file.header.machine, "value", None)
    if machine not in _ARCHITECTURES:
        return []
    table = file.get_export()
    names = [_text(entry.name) for entry in table.entries] if table else []
    needs = [Need(_text(library.name)) for library in file.imports]
    needs += [Need(_text(library.name), is_optional=True) for library in file.delay_imports]
    imports = [
        Import(_text(entry.name), _text(library.name))
        for library in file.imports
        for entry in library.entries
        if not entry.is_ordinal
    ]
    return [
        Binary(
            path,
            Format.PE,
            _ARCHITECTURES[machine],
            not file.header.has_characteristic(lief.PE.Header.CHARACTERISTICS.DLL),
            _text(table.name) if table else None,
            tuple(dict.fromkeys(needs)),
            {name: (Symbol(name),) for name in names if name},
            tuple(imports),
        )
    ]


def read_object(path: Path, member: str | None, content: bytes) -> model.ObjectFile:
    file = lief.COFF.parse(content)
    if file is None:
        raise UnreadableError("is truncated or corrupt: its COFF headers cannot be read")
    external = lief.COFF.Symbol.STORAGE_CLASS.EXTERNAL
    defined = [s for s in file.symbols if s.section_idx > 0 and s.storage_class == external]
    names = filter(None, (_text(each.name) for each in defined))
    return model.ObjectFile(path, member, {name: Symbol(name) for name in names})


def _text(name: str | bytes) -> str:
    """LIEF gives bytes for a name that is not UTF-8."""
    return name if isinstance(name, str) else name.decode(errors="replace")
