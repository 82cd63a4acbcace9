"""From DWARF: how classes are laid out, and which of them each function takes or returns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from elftools.dwarf.die import DIE
from elftools.elf.elffile import ELFFile

from triage.system.binary.model import UnreadableError

_CLASSES = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type")
# Most of any C++ file's DWARF. A change in there shows in the classes that hold such members.
_LIBRARY_NAMESPACES = ("std", "__gnu_cxx")
_LONGEST_CHAIN = 64
_MOST_BYTES = 256 << 20


@dataclass(frozen=True)
class Layout:
    """The size of a class in bytes, and its members' names with their offsets in bits."""

    size: int
    members: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Types:
    """The classes that a file's DWARF describes, by name."""

    layouts: dict[str, set[Layout]] = field(default_factory=lambda: defaultdict(set))
    parts: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The classes that a class contains, derives from or points to."""
    signatures: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The classes in the type of a function or variable, by its symbol."""

    def used_by(self, symbols: Iterable[str]) -> dict[str, str]:
        """The classes that can be reached from these symbols, each with one such symbol."""
        reached: dict[str, str] = {}
        for symbol in symbols:
            pending = list(self.signatures.get(symbol, ()))
            while pending:
                if (name := pending.pop()) not in reached:
                    reached[name] = symbol
                    pending += self.parts.get(name, ())
        return reached


def read_types(path: Path) -> Types:
    types = Types()
    try:
        with path.open("rb") as stream:
            elf = ELFFile(stream)
            sections = (each for each in elf.iter_sections() if each.name.startswith(".debug"))
            if sum(each.data_size for each in sections) > _MOST_BYTES:
                raise ValueError("pyelftools would hold all of that in memory")
            dwarf = elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
            for unit in dwarf.iter_CUs():
                _Unit(types).read(unit.get_top_DIE())
    except Exception as error:  # pyelftools raises anything on DWARF that it does not know.
        raise UnreadableError("has DWARF that cannot be read") from error
    return types


class _Unit:
    def __init__(self, types: Types) -> None:
        self._types = types
        self._names: dict[int, str] = {}
        self._classes: list[DIE] = []
        self._symbols: list[DIE] = []

    def read(self, top: DIE) -> None:
        self._visit(top, "")
        for die in self._classes:
            name = self._names[die.offset]
            members = [child for child in _children(die) if _is_stored(child)]
            offsets = tuple((self._member_name(each), _bit_offset(each)) for each in members)
            self._types.layouts[name].add(Layout(_number(die, "DW_AT_byte_size"), offsets))
            self._types.parts[name].update(self._classes_of(members))
        for die in self._symbols:
            symbol = _text(die, "DW_AT_linkage_name") or _text(die, "DW_AT_name")
            parameters = [each for each in _children(die) if each.tag == "DW_TAG_formal_parameter"]
            self._types.signatures[symbol].update(self._classes_of([die, *parameters]))

    def _visit(self, parent: DIE, scope: str) -> None:
        for die in _children(parent):
            name = _text(die, "DW_AT_name")
            if die.tag == "DW_TAG_namespace" and name and name not in _LIBRARY_NAMESPACES:
                self._visit(die, f"{scope}{name}::")
            elif die.tag in _CLASSES and name:
                self._add_class(die, scope + name)
                self._visit(die, f"{scope}{name}::")
            elif die.tag == "DW_TAG_typedef" and (target := _type_of(die)):
                if target.tag in _CLASSES and not _text(target, "DW_AT_name"):
                    self._add_class(target, scope + name)
            elif die.tag in ("DW_TAG_subprogram", "DW_TAG_variable"):
                self._symbols.append(die)

    def _add_class(self, die: DIE, name: str) -> None:
        if die.offset not in self._names:
            self._names[die.offset] = name
            if "DW_AT_byte_size" in die.attributes:
                self._classes.append(die)

    def _member_name(self, member: DIE) -> str:
        return _text(member, "DW_AT_name") or next(self._classes_of([member]), "")

    def _classes_of(self, dies: Iterable[DIE]) -> Iterator[str]:
        """Looks through pointers, arrays, qualifiers and typedefs."""
        for die in dies:
            for _ in range(_LONGEST_CHAIN):
                if (target := _type_of(die)) is None:
                    break
                if target.offset in self._names:
                    yield self._names[target.offset]
                    break
                die = target


def _children(die: DIE) -> Iterator[DIE]:
    last = die.offset
    for child in die.iter_children():
        if child.offset <= last:  # A corrupt sibling link would lead in circles.
            raise ValueError("entries are out of order")
        last = child.offset
        yield child


def _is_stored(die: DIE) -> bool:
    is_static = "DW_AT_declaration" in die.attributes
    return die.tag in ("DW_TAG_member", "DW_TAG_inheritance") and not is_static


def _bit_offset(member: DIE) -> int:
    offset = 8 * _number(member, "DW_AT_data_member_location")
    if "DW_AT_bit_offset" in member.attributes:  # Before DWARF 5, counted from the top bit.
        unused = 8 * _number(member, "DW_AT_byte_size") - _number(member, "DW_AT_bit_size")
        return offset + unused - _number(member, "DW_AT_bit_offset")
    return offset + _number(member, "DW_AT_data_bit_offset")


def _type_of(die: DIE) -> DIE | None:
    return die.get_DIE_from_attribute("DW_AT_type") if "DW_AT_type" in die.attributes else None


def _number(die: DIE, key: str) -> int:
    value = die.attributes[key].value if key in die.attributes else 0
    if isinstance(value, list) and len(value) == 2:  # DWARF 2: DW_OP_plus_uconst N.
        value = value[1]
    return value if isinstance(value, int) else 0


def _text(die: DIE, key: str) -> str:
    value = die.attributes[key].value if key in die.attributes else b""
    return value.decode(errors="replace") if isinstance(value, bytes) else ""
