"""From DWARF: how each compilation unit lays out its classes, and where its functions come from.

pyelftools makes an object of every entry, and takes 2 s for each MB. This reader steps over all
that is not compared, and holds one unit at a time.
"""

import mmap
import os
import re
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import numpy as np
from elftools.dwarf.enums import ENUM_DW_AT, ENUM_DW_FORM, ENUM_DW_TAG
from elftools.elf.constants import SH_FLAGS

from triage.system.binary.elf_file import ElfFile, Header, uleb128
from triage.system.binary.model import UnreadableError

_TAGS, _ATTRIBUTES, _FORMS = (
    {number: name.split("_", 2)[-1] for name, number in table.items()}
    for table in (ENUM_DW_TAG, ENUM_DW_AT, ENUM_DW_FORM)
)
_FIXED_FORMS = {
    form: code
    for code, forms in {
        "B": "data1 flag ref1 strx1 addrx1",
        "H": "data2 ref2 strx2 addrx2",
        "I": "data4 ref4 strx4 addrx4 strp line_strp sec_offset ref_addr GNU_ref_alt GNU_strp_alt",
        "Q": "data8 ref8 ref_sig8",
        "16s": "data16",
    }.items()
    for form in forms.split()
}
_LOCAL_REFERENCES = ("ref1", "ref2", "ref4", "ref8", "ref_udata")
_TYPES = frozenset({"structure_type", "class_type", "union_type", "enumeration_type"})
_SCANNED = _TYPES | {"namespace", "typedef", "member", "inheritance", "enumerator"}
_SIGNATURE_PARTS = ("formal_parameter", "member", "inheritance", "template_type_param")
# Most of any C++ file's DWARF. A change in there shows in the classes that hold such members.
_LIBRARY_NAMESPACES = ("std", "__gnu_cxx")
# Types that are private to a unit, though their names may be the same in another.
_PRIVATE_TYPE = re.compile(r"[({<](?:anonymous|lambda|unnamed)")
_FULL_DEBUG = re.compile(r" -g(?:gdb|dwarf|[23]?(?!\S))")
_C_LANGUAGES = (0x1, 0x2, 0xC, 0x1D, 0x2C)
_ASSEMBLY, _FLOAT_ENCODING, _ZLIB, _LONGEST_CHAIN = 0x8001, 4, 1, 64
# The bytes that a DWARF 5 header has after its common part, by the type of its unit.
_HEADER_EXTRAS = {2: 12, 4: 8, 5: 8, 6: 12}
_LEB = rb"[\x80-\xff]*[\0-\x7f]"
_ABBREVIATION = re.compile(rb"(?!\0)(%s)(%s.(?:%s(?:\x21%s|%s))*?)\0\0" % ((_LEB,) * 5), re.DOTALL)


class DataMember(NamedTuple):
    """A field, a base class, an enumerator or a virtual function."""

    name: str
    measure: str
    """What `position` is: an offset, a value or a vtable slot."""
    position: float
    scalar: str = ""
    """For a field of a built-in type, that type's kind and width."""


class Layout(NamedTuple):
    """The size of a class or an enumeration in bytes, and its members."""

    size: int
    members: tuple[DataMember, ...]


class Place(NamedTuple):
    """A line of a source file."""

    path: str
    line: int

    def __str__(self) -> str:
        return f"{Path(*Path(self.path).parts[-2:])}:{self.line}"


class _Abbreviation:
    """The tag and the attributes that a group of entries share, prepared for fast reading."""

    def __init__(
        self, tag: str, has_children: bool, forms: Iterable[tuple[str, str, int]], word: str
    ) -> None:
        """Each of `forms` is an attribute, its form and its constant. `word` packs an address."""
        self.tag, self.has_children = tag, has_children
        self.forms: dict[str, str] = {}
        self.constants: dict[str, Any] = {}
        self.steps: list[tuple[struct.Struct, list[str], str]] = []
        """Runs of attributes of a fixed size, each with the attribute of varying size after it."""
        self.sibling = -1
        layout, names = word[0], list[str]()
        for name, form, constant in forms:
            self.forms[name] = form
            if name == "sibling" and form == "ref4" and not self.steps and word[0] == "<":
                self.sibling = struct.calcsize(layout)
            if form in ("implicit_const", "flag_present"):
                self.constants[name] = constant
            elif code := word[1] if form == "addr" else _FIXED_FORMS.get(form):
                layout, names = layout + code, [*names, name]
            else:
                self.steps.append((struct.Struct(layout), names, name))
                layout, names = word[0], []
        self.steps.append((struct.Struct(layout), names, ""))
        self.size = -1 if self.steps[1:] else self.steps[0][0].size
        self.is_declaration = "declaration" in self.forms
        self.is_symbol = tag in ("subprogram", "variable")
        is_virtual = "vtable_elem_location" in self.forms and self.is_declaration
        self.is_scanned = is_virtual or tag in _SCANNED

    def read(self, data: bytes, at: int) -> "_Die":
        values = self.constants.copy()
        for layout, names, varying in self.steps:
            values.update(zip(names, layout.unpack_from(data, at), strict=False))
            at += layout.size
            if varying:
                values[varying], at = _varying(self.forms[varying], data, at)
        return _Die(self, values, at)

    def end(self, data: bytes, at: int) -> int:
        for layout, _, varying in self.steps:
            at += layout.size
            if varying:
                at = _varying(self.forms[varying], data, at)[1]
        return at


class _Die(NamedTuple):
    kind: _Abbreviation
    values: dict[str, Any]
    end: int

    def reference(self, attribute: str) -> int:
        """The offset of the entry that it names, or 0 if that is not in this unit."""
        is_local = self.kind.forms.get(attribute) in _LOCAL_REFERENCES
        return int(self.values[attribute]) if is_local else 0


def _varying(form: str, data: bytes, at: int) -> tuple[Any, int]:
    if form == "string":
        end = data.index(0, at)
        return data[at:end], end + 1
    if form in ("exprloc", "block", "block1"):
        size, at = (data[at], at + 1) if data[at] < 0x80 or form == "block1" else uleb128(data, at)
        return data[at : at + size], at + size
    if form in ("strx3", "addrx3"):
        return int.from_bytes(data[at : at + 3], "little"), at + 3
    if form in ("block2", "block4"):
        start = at + int(form[-1])
        return b"", start + int.from_bytes(data[at:start], "little")
    value, end = uleb128(data, at)
    is_negative = form == "sdata" and data[end - 1] & 0x40
    return value - (1 << 7 * (end - at) if is_negative else 0), end


@lru_cache(maxsize=8192)
def _abbreviation(text: bytes, word: str) -> _Abbreviation:
    tag, at = uleb128(text, 0)
    has_children, at, forms = bool(text[at]), at + 1, []
    while at < len(text):
        name, at = uleb128(text, at)
        form, at = uleb128(text, at)
        constant, at = _varying("sdata", text, at) if _FORMS[form] == "implicit_const" else (1, at)
        forms.append((_ATTRIBUTES.get(name, str(name)), _FORMS[form], constant))
    return _Abbreviation(_TAGS.get(tag, ""), has_children, forms, word)


class _Section(NamedTuple):
    data: bytes
    start: int
    end: int


class DebugInfo:
    """The debug sections of a linked file, an object or a `.dwo` file."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        """`content` is that of an archive's member. A file is mapped, for it may be gigabytes."""
        self.path = path
        with path.open("rb") as file:
            self._data: Any = content or mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self.file = ElfFile(BytesIO(content) if content else cast(IO[bytes], self._data))
        self._sections: dict[str, _Section] = {}

    def units(self) -> Iterator["Unit"]:
        """Each unit. A skeleton of `-gsplit-dwarf` is replaced by the unit in its `.dwo` file."""
        for header in self.file.sections_named(".debug_info"):
            data, at, end = self._load(header)
            while at < end:
                (size,) = struct.unpack_from(f"{self.file.order}I", data, at)
                if at + 4 + size > end:
                    raise UnreadableError("has DWARF that is damaged or 64-bit")
                unit = Unit(self, _Section(data, at, at := at + 4 + size))
                yield from unit.split_units() or [unit]
                with suppress(AttributeError):  # Pages that were read would stay resident.
                    self._data.madvise(mmap.MADV_DONTNEED)

    def section(self, name: str) -> _Section:
        if name not in self._sections:
            headers = (h for end in ("\0", ".dwo") for h in self.file.sections_named(name + end))
            self._sections[name] = next(map(self._load, headers), _Section(b"", 0, 0))
        return self._sections[name]

    def _load(self, header: Header) -> _Section:
        file, start = self.file, header["sh_offset"]
        tables = file.sections_named(".rela.debug") if file.elf["e_type"] == "ET_REL" else []
        relocations = [each for each in tables if each["sh_info"] == header["index"]]
        is_compressed = header["sh_flags"] & SH_FLAGS.SHF_COMPRESSED
        file.require(start, header["sh_size"])
        if not (is_compressed or relocations):
            return _Section(self._data, start, start + header["sh_size"])
        data = file.content(header)
        if is_compressed:
            packing = file.elf.structs.Elf_Chdr
            if struct.unpack_from(f"{file.order}I", data)[0] != _ZLIB:
                raise UnreadableError("has DWARF that is not compressed with zlib")
            size = packing.parse(data)["ch_size"]
            data = zlib.decompressobj().decompress(data[packing.sizeof() :], size)
        for table in relocations:
            data = self._relocated(data, table)
        return _Section(data, 0, len(data))

    def _relocated(self, data: bytes, table: Header) -> bytes:
        """Only offsets into other debug sections are used here, and those have 32 bits."""
        symbols, order = self.file.symbol_table(), self.file.order
        if not symbols or self.file.elf.elfclass != 64:
            raise UnreadableError("has relocations in its DWARF that cannot be applied")
        rows = np.frombuffer(self.file.content(table), f"{order}u8").reshape(-1, 3)
        values = symbols.entries["value"][rows[:, 1] >> np.uint64(32)] + rows[:, 2]
        patched = np.frombuffer(data, np.uint8).copy()
        places = rows[:, :1].astype(np.int64) + np.arange(4)
        patched[places] = values.astype(f"{order}u4").view(np.uint8).reshape(-1, 4)
        return patched.tobytes()


class Unit:
    """A compilation unit. `scan` fills in its types and functions."""

    def __init__(self, debug: DebugInfo, span: _Section) -> None:
        self._debug, self._span, order = debug, span, debug.file.order
        self.size = span.end - span.start
        head = span.data[span.start : min(span.end, span.start + (1 << 16))]
        (self._version,) = struct.unpack_from(f"{order}H", head, 4)
        if self._version >= 5:
            kind, width, abbreviations = struct.unpack_from(f"{order}BBI", head, 6)
            start = 12 + _HEADER_EXTRAS.get(kind, 0)
        else:
            (abbreviations, width), start = struct.unpack_from(f"{order}IB", head, 6), 11
        self._word = order + "IQ"[width == 8]
        self._kinds = self._abbreviations(abbreviations)
        self._data = head
        self._top = self._entry(start)
        self._skeleton = self
        self.name = self._text(self._top, "name")
        """Its source file."""
        self.is_c = self._top.values.get("language") in _C_LANGUAGES
        self.layouts: dict[str, Layout] = {}
        self.bodies: dict[str, Place] = {}
        """Where each external function is defined that has code of its own in this unit."""
        self._type_names: dict[int, str] = {}
        self._symbols: list[int] = []
        self._skipped: tuple[str, ...] = ()
        self._definitions: dict[str, int] = {}
        self._scalars: dict[int, str] = {}

    @property
    def omission(self) -> str:
        """The compiler option that has left out what is compared, if there is one."""
        forms = {each for kind in self._kinds.values() for each in kind.forms.items()}
        attributes = {name for name, _ in forms}
        if ("type", "ref_sig8") in forms or "signature" in attributes:
            return "-fdebug-types-section"
        producer = self._text(self._top, "producer")
        if producer.startswith("GNU GIMPLE"):
            return "-flto"
        has_code = not {"low_pc", "ranges"}.isdisjoint(self._top.values)
        if "type" in attributes or not has_code or self._top.values.get("language") == _ASSEMBLY:
            return ""
        # The source may have no types. GCC records its options, and Clang's -g1 omits frame bases.
        is_full = _FULL_DEBUG.search(producer) if "GNU" in producer else "frame_base" in attributes
        return "" if is_full and " -g1" not in producer else "-g1 or -gline-tables-only"

    def split_units(self) -> list["Unit"]:
        """The units in the `.dwo` file that this one stands for, if it is a skeleton."""
        name = self._text(self._top, "dwo_name") or self._text(self._top, "GNU_dwo_name")
        if not name or self._debug.path.suffix == ".dwo":
            return []
        home = self._debug.path.parent
        folders = (Path(self._text(self._top, "comp_dir")), home, *home.parents)
        if not (path := next(filter(Path.is_file, (each / name for each in folders)), None)):
            raise UnreadableError(f"has its DWARF in {name}, which is not found")
        units = list(DebugInfo(path).units())
        for unit in units:
            unit._skeleton = self
        return units

    def scan(self, with_libraries: bool = False) -> None:
        """Passes over the standard library, unless `with_libraries`: Clang has its code there."""
        self._skipped = () if with_libraries else _LIBRARY_NAMESPACES
        self._data = self._span.data[self._span.start : self._span.end]
        if self._top.kind.has_children:
            self._scan_children(self._top.end, "", None)
        self.bodies = self.functions_with("low_pc", "ranges")

    def place_of(self, type_name: str) -> Place | None:
        """Where one of the types in `layouts` is defined."""
        return self._place([self._entry(self._definitions[type_name])])

    def functions_with(self, *attributes: str) -> dict[str, Place]:
        """Where each external function is defined whose entry has one of these attributes."""
        found = {}
        for offset in self._symbols:
            if not self._kind_at(offset)[0].forms.keys().isdisjoint(attributes):
                entries = self._origins(offset)
                if (symbol := self._symbol(entries)) and (place := self._place(entries)):
                    found[symbol] = place
        return found

    def users_of(self, type_names: Iterable[str]) -> dict[str, dict[str, bool]]:
        """For each type, the symbols whose own type leads to it, and whether each is defined here.

        The way may be through pointers, members, base classes and template arguments.
        """
        users: dict[int, list[int]] = defaultdict(list)
        pending, seen = list(self._symbols), set(self._symbols)
        while pending:
            offset = pending.pop()
            entry = self._entry(offset)
            parts = [entry, *(c for c in self._children(entry, _SIGNATURE_PARTS))]
            targets = {part.reference("type") for part in parts}
            targets |= {entry.reference("specification"), entry.reference("abstract_origin")}
            for target in filter(None, targets):
                users[target].append(offset)
            pending += targets - seen - {0}
            seen |= targets
        return {name: self._reaching(name, users) for name in type_names}

    def _reaching(self, type_name: str, users: dict[int, list[int]]) -> dict[str, bool]:
        pending = [offset for offset, name in self._type_names.items() if name == type_name]
        reached = set(pending)
        while pending:
            new = set(users.get(pending.pop(), ())) - reached
            reached |= new
            pending += new
        found: dict[str, bool] = {}
        for entries in map(self._origins, sorted(reached.intersection(self._symbols))):
            if symbol := self._symbol(entries):
                found[symbol] = found.get(symbol, False) or not entries[0].kind.is_declaration
        return found

    def _scan_children(self, at: int, scope: str, members: list[DataMember] | None) -> int:
        """Reads the entries of a namespace, or of a type into `members`. Returns their end."""
        data, kinds = self._data, self._kinds
        while code := data[at]:
            kind, start = (kinds[code], at + 1) if code < 0x80 else self._kind_at(at)
            if not kind.is_scanned:
                if kind.is_symbol and (members is None or not kind.is_declaration):
                    self._symbols.append(at)
                at = self._skip(kind, start)
                continue
            entry = kind.read(data, start)
            if kind.tag == "namespace" or kind.tag in _TYPES:
                end = self._scan_scope(at, entry, scope, self._text(entry, "name"))
                at = end or self._skip(kind, start)
                continue
            if kind.tag == "typedef":
                self._scan_typedef(entry, scope)
            elif members is not None and (member := self._member(entry)):
                members.append(member)
            at = self._skip(kind, start) if kind.has_children else entry.end
        return at + 1

    def _scan_scope(self, offset: int, entry: _Die, scope: str, name: str) -> int:
        """Returns where a namespace or type ends, or 0 if it is one that is not read."""
        is_type = entry.kind.tag != "namespace"
        if not name or (_PRIVATE_TYPE.search(name) if is_type else name in self._skipped):
            return 0
        # GCC defines a nested class outside of the class that declares it.
        name = self._type_names.get(entry.reference("specification"), scope + name)
        members: list[DataMember] = []
        end = entry.end
        if entry.kind.has_children:
            end = self._scan_children(end, f"{name}::", members if is_type else None)
        if is_type:
            self._type_names[offset] = name
            if "byte_size" in entry.values and not entry.kind.is_declaration:
                self.layouts[name] = Layout(entry.values["byte_size"], tuple(members))
                self._definitions[name] = offset
        return end

    def _scan_typedef(self, entry: _Die, scope: str) -> None:
        """`typedef struct { ... } Name` gives a class its only name."""
        if (offset := entry.reference("type")) and offset not in self._type_names:
            kind, _ = self._kind_at(offset)
            if kind.tag in _TYPES and "name" not in kind.forms:
                self._scan_scope(offset, self._entry(offset), scope, self._text(entry, "name"))

    def _member(self, entry: _Die) -> DataMember | None:
        kind, values = entry.kind, entry.values
        if kind.is_symbol:  # The slot is DW_OP_constu N.
            symbol = self._text(entry, "linkage_name")
            slot = uleb128(values["vtable_elem_location"], 1)[0]
            return DataMember(symbol, "vtable slot", slot) if symbol else None
        if kind.is_declaration or "artificial" in values:
            return None
        if kind.tag == "enumerator":
            return DataMember(self._text(entry, "name"), "value", values["const_value"])
        location = values.get("data_member_location", 0)
        if isinstance(location, bytes):  # DW_OP_plus_uconst N, or the way to a virtual base.
            location = uleb128(location, 1)[0] if location[:1] == b"\x23" else 0
        position = 8 * location + values.get("data_bit_offset", 0)
        if "bit_offset" in values:  # Before DWARF 5, counted from the top bit.
            position += 8 * values.get("byte_size", 0) - values["bit_size"] - values["bit_offset"]
        target = entry.reference("type")
        if kind.tag == "inheritance":
            base = self._text(self._entry(target), "name") if target else ""
            return DataMember(base, "offset", position / 8)
        return DataMember(self._text(entry, "name"), "offset", position / 8, self._scalar(target))

    def _scalar(self, offset: int) -> str:
        if offset and offset not in self._scalars:
            self._scalars[offset] = ""
            kind, start = self._kind_at(offset)
            if kind.tag in ("typedef", "const_type", "volatile_type"):
                self._scalars[offset] = self._scalar(kind.read(self._data, start).reference("type"))
            elif kind.tag == "base_type":
                values = kind.read(self._data, start).values
                family = "float" if values.get("encoding") == _FLOAT_ENCODING else "integer"
                self._scalars[offset] = f"{8 * values.get('byte_size', 0)}-bit {family}"
        return self._scalars.get(offset, "")

    def _skip(self, kind: _Abbreviation, at: int) -> int:
        """Returns the end of the entry whose attributes are at `at`, and of all below it."""
        data, kinds, depth = self._data, self._kinds, 0
        while True:
            if kind.sibling >= 0:  # `max`, since a corrupt link would lead in circles.
                link = at + kind.sibling
                at = max(at, int.from_bytes(data[link : link + 4], "little"))
            else:
                at = at + kind.size if kind.size >= 0 else kind.end(data, at)
                depth += kind.has_children
            while depth and not data[at]:
                at, depth = at + 1, depth - 1
            if not depth:
                return at
            kind, at = (kinds[data[at]], at + 1) if data[at] < 0x80 else self._kind_at(at)

    def _children(self, entry: _Die, tags: tuple[str, ...]) -> Iterator[_Die]:
        at = entry.end
        while entry.kind.has_children and self._data[at]:
            kind, start = self._kind_at(at)
            if kind.tag in tags:
                yield kind.read(self._data, start)
            at = self._skip(kind, start)

    def _kind_at(self, offset: int) -> tuple[_Abbreviation, int]:
        code, start = uleb128(self._data, offset)
        return self._kinds[code], start

    def _entry(self, offset: int) -> _Die:
        kind, start = self._kind_at(offset)
        return kind.read(self._data, start)

    def _origins(self, offset: int) -> list[_Die]:
        """An entry, and those that it completes."""
        entries: list[_Die] = []
        while offset and len(entries) < _LONGEST_CHAIN:
            entries.append(entry := self._entry(offset))
            offset = entry.reference("specification") or entry.reference("abstract_origin")
        return entries

    def _symbol(self, entries: list[_Die]) -> str:
        """The linker's name for it, or nothing if it is private to the unit."""
        if "external" not in entries[-1].values:
            return ""
        for entry in entries:
            if "linkage_name" in entry.values:
                return self._text(entry, "linkage_name")
        is_plain = entries[-1].kind.is_declaration or "specification" not in entries[0].values
        return self._text(entries[-1], "name") if is_plain and not entries[2:] else ""

    def _place(self, entries: list[_Die]) -> Place | None:
        values: dict[str, Any] = {}
        for entry in entries[::-1]:
            values |= entry.values
        if "artificial" in values or "decl_file" not in values:
            return None
        return Place(self._skeleton._files[values["decl_file"]], values.get("decl_line", 0))

    def _text(self, entry: _Die, attribute: str) -> str:
        form, value = entry.kind.forms.get(attribute, "alt"), entry.values.get(attribute, 0)
        if form.endswith("alt"):  # Absent, or in the supplementary file of dwz.
            return ""
        if not isinstance(value, bytes):
            if not form.endswith("strp"):
                table = self._debug.section(".debug_str_offsets")
                base = self._top.values.get("str_offsets_base", 8 * (self._version >= 5))
                at = table.start + base + 4 * value
                (value,) = struct.unpack_from(f"{self._word[0]}I", table.data, at)
            name = ".debug_line_str" if form == "line_strp" else ".debug_str"
            data, start, end = self._debug.section(name)
            value = data[start + value : data.find(b"\0", start + value, end)]
        return value.decode(errors="replace")

    def _abbreviations(self, offset: int) -> dict[int, _Abbreviation]:
        data, start, end = self._debug.section(".debug_abbrev")
        kinds, at = {}, start + offset
        while found := _ABBREVIATION.match(data, at, end):
            kinds[uleb128(found[1], 0)[0]], at = _abbreviation(found[2], self._word), found.end()
        return kinds

    @cached_property
    def _files(self) -> list[str]:
        """The paths in the header of the unit's line table, by number."""
        section, order = self._debug.section(".debug_line"), self._word[0]
        start = section.start + self._top.values["stmt_list"]
        (version,) = struct.unpack_from(f"{order}H", section.data, start + 4)
        at = 8 if version >= 5 else 6
        (size,) = struct.unpack_from(f"{order}I", section.data, start + at)
        data = section.data[start + at + 4 : start + at + 4 + size]
        at = 5 if version >= 4 else 4
        at += data[at]  # The lengths of the standard opcodes.
        folders, at = self._path_table(data, at, version, [])
        files, _ = self._path_table(data, at, version, ["folder", "time", "size"])
        home = self._text(self._top, "comp_dir")
        return [os.path.normpath(os.path.join(home, folders[n][0], name)) for name, n in files]  # noqa: PTH118

    def _path_table(
        self, data: bytes, at: int, version: int, numbers: list[str]
    ) -> tuple[list[tuple[str, int]], int]:
        """Each name with the number of its folder. Before DWARF 5 the columns are fixed."""
        forms = [("path", "string", 0), *((name, "udata", 0) for name in numbers)]
        rows, count = [("", 0)], len(data)
        if version >= 5:
            rows, forms, columns, at = [], [], data[at], at + 1
            for _ in range(columns):
                content, at = uleb128(data, at)
                form, at = uleb128(data, at)
                forms.append(({1: "path", 2: "folder"}.get(content, str(content)), _FORMS[form], 0))
            count, at = uleb128(data, at)
        kind = _Abbreviation("", False, forms, self._word)
        while len(rows) < min(count, len(data)) and (version >= 5 or data[at]):
            entry = kind.read(data, at)
            rows.append((self._text(entry, "path"), entry.values.get("folder", 0)))
            at = entry.end
        return rows, at + (version < 5)
