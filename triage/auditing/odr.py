"""Finds the types and inline functions that the compilation units of a process define differently.

A first pass over the DWARF keeps only a hash of each definition. The second reads the units whose
hashes disagree, so that a healthy build is read once, and in little memory.
"""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from triage.auditing.build import BuildCommand, LinkStep, differing_macros
from triage.auditing.loader import is_from_machine
from triage.auditing.subject import Subject
from triage.system import files
from triage.system.binary import elf
from triage.system.binary.demangle import demangle
from triage.system.binary.dwarf import DebugInfo, Layout, Place, Unit
from triage.system.binary.model import Format, ObjectFile, UnreadableError
from triage.system.binary.read import faults, members

SECOND_PASS_BYTES = 64 << 20
"""Of the units that disagree. Following their types takes several times as long as a first pass."""

# Builds with and without assertions are mixed all the time, and either body will do.
_FOR_DEBUGGING = re.compile("DEBUG|ASSERT")
_LAYOUT_FLAG = re.compile(
    r"-f(?:pack-struct.*|short-(?:enums|wchar)|abi-version.*)|-m(?:align-double|long-double.*"
    r"|ms-bitfields)"
)
_NOT_CODE = re.compile(r"""//.*|/\*(?s:.*?)\*/|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+')""")
_CONSTRUCTOR = re.compile(r"_ZN.*C[12]E")
_FIELD = re.compile(
    r"(?m)^\s*(?:virtual\b|(?!(?:using|friend|static|typedef|struct|class|enum)\b)"
    r"[\w:<>, *&]+[ *&]\w+\s*(?:[=;[]|:\s*\d))"
)
_LONGEST_DEFINITION = 1000


@dataclass(eq=False)
class CompileUnit:
    """A compilation unit, with those of its definitions that another unit contradicts."""

    link: LinkStep
    name: str
    object: ObjectFile | None
    command: BuildCommand | None
    is_c: bool
    layouts: dict[str, Layout] = field(default_factory=dict)
    headers: dict[str, Place | None] = field(default_factory=dict)
    users: dict[str, dict[str, bool]] = field(default_factory=dict)
    """For each type, the symbols that lead to it, and whether the unit defines them."""
    bodies: dict[str, Place] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        """The file in which the user finds it."""
        return self.object.path if self.object and not self.link.binary else self.link.output

    def label(self, other: "CompileUnit") -> str:
        """What tells it from `other`."""
        if self.link is not other.link:
            return self.link.output.name
        return self.object.name if self.object else Path(self.name).name


class Conflicts:
    """The compilation units that disagree, by the name of the type or function."""

    def __init__(self, subject: Subject) -> None:
        self._subject, self._build = subject, subject.build
        self.types: dict[str, list[CompileUnit]] = defaultdict(list)
        self.functions: dict[str, list[CompileUnit]] = defaultdict(list)
        self.constructed: dict[str, list[tuple[CompileUnit, CompileUnit]]] = defaultdict(list)
        """Classes whose members depend on a macro: who allocates each, and who constructs it."""
        self.unread: dict[Path, str] = {}
        """Files whose DWARF was not compared in full, each with the reason."""
        self._scanned: dict[object, np.ndarray] = {}
        compiles = (each for each in self._build.commands.values() if not each.is_link)
        varying = differing_macros(compiles)
        self._macros = frozenset(each for each in varying if not _FOR_DEBUGGING.search(each))
        hashes = {link: [self._hashes(link, *u) for u in self._units(link)] for link in self._links}
        self._read_again(self._contradicted(hashes))

    def is_own(self, link: LinkStep) -> bool:
        """Whether it is the user's build. Others have been run alone, so only pairings count."""
        subject, binary = self._subject, link.binary
        return not binary or (subject.is_ours(binary) and not subject.is_shipped(binary))

    def meet(self, one: LinkStep, other: LinkStep) -> bool:
        """Whether the two are one link, or binaries that take symbols from each other."""
        return one is other or bool(self.passing(one, other))

    def passing(self, one: LinkStep, other: LinkStep) -> set[str]:
        """The symbols that one of two binaries gets from the other."""
        return self._subject.bindings.get(frozenset((one.binary, other.binary)), set())

    def settings(self, place: Place, command: BuildCommand | None) -> dict[str, str | None]:
        """The values of the macros that vary in the build and that the definition there names."""
        names = _macros_named(place, self._macros) if self._macros and command else ()
        return {name: command.macros.get(name) for name in names if command}

    @cached_property
    def _links(self) -> dict[LinkStep, Path | None]:
        """Each with its file of DWARF. If it has none, that of its objects is read."""
        subject, found = self._subject, {}
        # A host and its libraries count too, as far as a file of the build uses them.
        used = [library for user, library in subject.edges if not subject.is_shipped(user)]
        used = [each for each in used if not is_from_machine(each)]
        for binary in (b for b in dict.fromkeys([*subject.ours, *used]) if b.format is Format.ELF):
            link = self._build.link_of(binary)
            if (path := elf.dwarf_file(binary)) or self.is_own(link):
                found[link] = path
        for link in [each for each in found if not self.is_own(each)]:
            if not any(self.passing(link, other) for other in found):
                del found[link]
        return found | {link: None for link in self._build.links if link not in found}

    @contextmanager
    def _reading(self, path: Path) -> Iterator[None]:
        """Notes in `unread` why the block could not read the DWARF of `path`."""
        try:
            with faults():
                yield
        except UnreadableError as error:
            self.unread[path] = str(error)

    def _units(self, link: LinkStep) -> Iterator[tuple[Unit, ObjectFile | None]]:
        """Each with its object, if it is read from one."""
        path = self._links[link]
        objects = {o.checksum: o for o in link.objects if o.has_dwarf and not path}
        sources = {path: None} if path else {each.path: each for each in objects.values()}
        for file, source in sources.items():
            with self._reading(file):
                if not (source and source.member):
                    yield from ((unit, source) for unit in DebugInfo(file).units())
                    continue
                for _, content in members(file):
                    if member := objects.get(zlib.crc32(content)):
                        yield from ((unit, member) for unit in DebugInfo(file, content).units())

    def _source(self, link: LinkStep, unit: Unit, known: ObjectFile | None) -> CompileUnit:
        """For a scanned unit. Its object is the one that has its strong definitions."""
        if option := unit.omission:
            self.unread[link.output] = f"has units that were compiled with {option}"
        definers = ((name, link.definitions.get(name)) for name in unit.bodies)
        found = (o for name, o in definers if isinstance(o, ObjectFile) and name in o.strong)
        known = known or next(chain(found, link.by_source.get(Path(unit.name).name, ())), None)
        return CompileUnit(link, unit.name, known, self._build.command_of(known), unit.is_c)

    def _hashes(self, link: LinkStep, unit: Unit, known: ObjectFile | None) -> np.ndarray:
        """A row for each definition: the hash of its name, and that of its content."""
        # Most objects of a static build are in several binaries.
        twins = link.by_source.get(Path(unit.name).name)
        key = (unit.name, unit.size, *twins) if twins else None
        if key in self._scanned:
            return self._scanned[key]
        rows = []
        with self._reading(link.output):
            unit.scan()
            source = self._source(link, unit, known)
            self._follow_constructors(source, unit)
            rows = [(hash(name), _type_hash(unit, name)) for name in unit.layouts]
            rows += (
                (hash((name,)), hash((place, *self.settings(place, source.command).items())))
                for name, place in unit.bodies.items()
                if name.startswith("_Z")
            )
        table = np.array(rows, np.int64).reshape(-1, 2)
        if key and link.output not in self.unread:
            self._scanned[key] = table
        return table

    @cached_property
    def _callers(self) -> dict[str, list[CompileUnit]]:
        """For each constructor, the objects with a known command that call it."""
        found = defaultdict(list)
        for link in self._links:
            for each in filter(self._build.command_of, link.objects):
                source = CompileUnit(link, each.source, each, self._build.command_of(each), False)
                for name in filter(_CONSTRUCTOR.match, each.undefined):
                    found[name].append(source)
        return found

    def _follow_constructors(self, owner: CompileUnit, unit: Unit) -> None:
        """Compilers describe a class only in the unit of its constructor or its vtable.

        So for the units that allocate it, the header and their macros must tell.
        """
        if not (owner.object and owner.command):
            return
        for symbol in owner.object.strong & self._callers.keys():
            name = class_of(symbol)
            for user in (u for u in self._callers[symbol] if self.meet(u.link, owner.link)):
                macros = differing_macros(filter(None, [user.command, owner.command]))
                place = unit.place_of(name) if macros and name in unit.layouts else None
                if place and _has_conditional_field(place, macros):
                    self.constructed[name].append((user, replace(owner, headers={name: place})))

    def _contradicted(
        self, hashes: dict[LinkStep, list[np.ndarray]]
    ) -> dict[tuple[LinkStep, int], set[int]]:
        """The units to read again, each with its names. Every variant of a name comes early."""
        distinct = {link: _distinct(np.concatenate(rows)) for link, rows in hashes.items() if rows}
        disputed = _repeated(np.concatenate([np.zeros((0, 2), np.int64), *distinct.values()]))
        distinct = {link: rows[np.isin(rows[:, 0], disputed)] for link, rows in distinct.items()}
        holders: dict[tuple[LinkStep, int, int], list[tuple[LinkStep, int]]] = defaultdict(list)
        found: dict[tuple[LinkStep, int], set[int]] = defaultdict(set)
        for link in (each for each, rows in distinct.items() if len(rows)):
            near = [rows for other, rows in distinct.items() if self.meet(link, other)]
            names = _repeated(np.concatenate(near))
            for number, rows in enumerate(hashes[link]):
                for name, variant in rows[np.isin(rows[:, 0], names)].tolist():
                    holders[link, name, variant].append((link, number))
                    found[link, number].add(name)
        return {key: found[key] for keys in zip_longest(*holders.values()) for key in keys if key}

    def _read_again(self, wanted: dict[tuple[LinkStep, int], set[int]]) -> None:
        links = dict.fromkeys(link for link, _ in wanted)
        numbered = (((link, n), u) for link in links for n, u in enumerate(self._units(link)))
        units = {key: unit for key, unit in numbered if key in wanted}
        budget = SECOND_PASS_BYTES
        for (link, number), names in wanted.items():
            unit, known = units.pop((link, number))
            with self._reading(link.output):
                if budget < 0:
                    raise UnreadableError("has more units that disagree than one audit follows")
                budget -= unit.size
                unit.scan(with_libraries=True)
                self._add(self._source(link, unit, known), unit, names)

    def _add(self, source: CompileUnit, unit: Unit, names: set[int]) -> None:
        source.layouts = {n: each for n, each in unit.layouts.items() if hash(n) in names}
        source.bodies = {n: each for n, each in unit.bodies.items() if hash((n,)) in names}
        source.users = unit.users_of(source.layouts) if source.layouts else {}
        source.headers = {name: unit.place_of(name) for name in source.layouts}
        if source.layouts:
            # An inlined member function has no symbol, but a template that calls it may be merged.
            used = (unit.functions_with("inline") | unit.bodies).items()
            source.bodies |= {n: place for n, place in used if class_of(n) in source.layouts}
        for name in source.layouts:
            self.types[name].append(source)
        for name in source.bodies:
            self.functions[name].append(source)


@lru_cache(maxsize=1)
def conflicts(subject: Subject) -> Conflicts:
    """Read once for all the rules that need them."""
    return Conflicts(subject)


def _type_hash(unit: Unit, name: str) -> int:
    """Of its layout and place. Compilers disagree on the place of a template's instance."""
    place = None if unit.is_c or "<" in name else unit.place_of(name)
    return hash((unit.layouts[name], place and (os.path.basename(place.path), place.line)))  # noqa: PTH119


def class_of(member_function: str) -> str:
    """The qualified name of its class."""
    return re.split(r"\(|(?<=::)operator\b", demangle(member_function))[0].rpartition("::")[0]


def _distinct(rows: np.ndarray) -> np.ndarray:
    rows = rows[np.lexsort(rows.T[::-1])]
    is_new = np.append(True, (rows[1:] != rows[:-1]).any(axis=1))
    return np.compress(is_new[: len(rows)], rows, axis=0)


def _repeated(rows: np.ndarray) -> np.ndarray:
    """The names that have more than one content."""
    names = _distinct(rows)[:, 0]
    return np.unique(names[1:][names[1:] == names[:-1]])


@lru_cache(maxsize=1024)
def _source_text(path: str) -> str:
    return files.text_or_empty(Path(path))


@lru_cache(maxsize=4096)
def definition_at(place: Place) -> tuple[str, str] | None:
    """The text before the braces of the definition there, and that in them, without comments."""
    lines = _source_text(place.path).split("\n")[place.line - 1 :][:_LONGEST_DEFINITION]
    text, depth = _NOT_CODE.sub(lambda found: found[1] or "", "\n".join(lines)), 0
    for brace in re.finditer(r"[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if depth <= 0:
            head, _, body = text[: brace.start()].partition("{")
            return head, body
    return None


@lru_cache(maxsize=1 << 16)
def _macros_named(place: Place, macros: frozenset[str]) -> list[str]:
    if not _macros_in(place.path, macros) or not (definition := definition_at(place)):
        return []
    return sorted(macros.intersection(_words(definition[1])))


@lru_cache(maxsize=4096)
def _macros_in(path: str, macros: frozenset[str]) -> list[str]:
    return [each for each in macros if each in _source_text(path)]


def _has_conditional_field(place: Place, macros: set[str]) -> bool:
    """Whether the class there has a field or a virtual function under an `#if` on such a macro."""
    text, count = (definition_at(place) or ("", ""))[1], 1
    while count:
        text, count = re.subn(r"\{[^{}]*\}", "", text)
    blocks = re.findall(r"(?m)^\s*#\s*if(.*)((?:\n(?!\s*#\s*(?:if|endif)).*)*)", text)
    return any(macros & {*_words(test)} and _FIELD.search(block) for test, block in blocks)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|\S", text)


def differing_options(
    subject: Subject, user: CompileUnit, owner: CompileUnit, place: Place | None
) -> tuple[str, str]:
    """Names the options in which two compile commands differ, and how to make them agree.

    Those count that the definition at `place` names, or else its file, or else all.
    """
    build, one, other = subject.build, user.command, owner.command
    if not (one and other):
        return "", ""
    macros = frozenset(differing_macros([one, other]))
    named = place and (_macros_named(place, macros) or _macros_in(place.path, macros))
    flags = set(filter(_LAYOUT_FLAG.fullmatch, set(one.words) ^ set(other.words)))
    names = sorted(named or (() if flags else macros))
    sides = []
    for unit, command in ((owner, other), (user, one)):
        defined = (f"-D{n}={command.macros[n]}" for n in names if n in command.macros)
        options = [each.removesuffix("=1") for each in defined] + sorted({*command.words} & flags)
        if options:
            sides.append((build.target_of(unit.object) or Path(unit.name).name, options))
    told = ", and ".join(f"{label} is compiled with {' '.join(each)}" for label, each in sides)
    if not sides:
        return "", ""
    if sides[1:]:
        return f" {told}.", f" Give {sides[0][0]} and {sides[1][0]} the same options."
    [(label, options)] = sides
    fix = f" Remove {' '.join(options)} from {label}"
    definitions = " ".join(each[2:] for each in options)
    line = build.cmake_line("target_compile_definitions", owner.object, definitions)
    return f" Only {told}.", f"{fix}." if flags else f"{fix}, or give it to both.{line}"
