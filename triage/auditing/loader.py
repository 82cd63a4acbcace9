"""A model of the dynamic loader: which files a load brings in, and whose definition wins."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from triage.auditing import library_index, naming
from triage.auditing.library_index import LibraryIndex
from triage.system.binary.model import Binary, Format, Import, Need, Symbol


@dataclass(frozen=True)
class Miss:
    """A library that the search does not find. `chain` begins with the file that needs it.

    `substitute` is that library, found elsewhere. The load goes on with it, for fewer findings.
    """

    need: Need
    chain: tuple[Binary, ...]
    tried: tuple[Path, ...]
    substitute: Binary | None

    @property
    def importer(self) -> Binary:
        """The file that needs the library."""
        return self.chain[0]


@dataclass(frozen=True, eq=False)
class Load:
    """The start of a program, or one `dlopen` in the process that `host` describes."""

    root: Binary
    host: "Load | None"
    added: tuple[Binary, ...]
    """What this load brings in, breadth first."""
    links: dict[tuple[Binary, str], Binary] = field(repr=False)
    misses: tuple[Miss, ...]
    program: Binary
    """The first file of the process."""
    is_global: bool
    """Whether later loads can use its symbols, as after RTLD_GLOBAL."""
    inherited: tuple[Binary, ...] = field(repr=False)
    """The global scope before this load."""
    mapped: dict[Binary, list[Binary | str]] = field(repr=False)
    """Each file in the process, with the library for each need, or the name of one not found."""
    names: dict[str, Binary] = field(repr=False)
    """The loaded libraries by SONAME, and by each name that they were asked for by."""

    @cached_property
    def local_scope(self) -> tuple[Binary, ...]:
        """The root and all that it needs, breadth first, whether loaded now or before."""
        found = [self.root]
        for binary in found:
            found += [each for each in dict.fromkeys(self.needed_by(binary)) if each not in found]
        return tuple(found)

    @cached_property
    def scope(self) -> tuple[Binary, ...]:
        """Where symbols are looked up, in order: the global scope, then the local one."""
        return tuple(dict.fromkeys([*self.inherited, *self.local_scope]))

    @property
    def global_scope(self) -> tuple[Binary, ...]:
        """The global scope after this load."""
        return self.scope if self.is_global else self.inherited

    def has_loaded(self, name: str) -> bool:
        """Whether a need of this name would get a library that is in the process already."""
        return _key(name, self.root) in self.names

    def suppliers(self, importer: Binary) -> Iterator[tuple[Import, Binary | None]]:
        """Each import with the first file in scope that has it."""
        others = [each for each in self.scope if each is not importer]
        for wanted in importer.imports:
            found = next(definitions(others, wanted.name, wanted.version), None)
            yield wanted, found[0] if found else None

    def unseen(self) -> list[str]:
        """The libraries in scope that we cannot read, and that could define anything."""
        return [need for each in self.scope for need in self.mapped[each] if isinstance(need, str)]

    def needed_by(self, binary: Binary) -> list[Binary]:
        """The libraries that the loader picked for the direct needs of `binary`."""
        return [each for each in self.mapped[binary] if isinstance(each, Binary)]


def load(
    index: LibraryIndex, root: Binary, host: Load | None = None, is_global: bool = True
) -> Load:
    """Follows the loader as it starts `root`, or opens it in the process `host`."""
    mapped, names = (dict(host.mapped), dict(host.names)) if host else ({}, {})
    if root.soname:
        names.setdefault(_key(root.soname, root), root)
    added = [] if root in mapped else [root]
    links, misses = {}, []
    # A program's RPATH also serves what it opens.
    openers = [host.program] if host and host.program.is_program else []
    pending = deque([(root, *openers)] if added else [])
    while pending:
        chain = pending.popleft()
        mapped[chain[0]] = []
        for need in chain[0].needs:
            found, miss = _pick(index, need, chain, names.get(_key(need.name, root)))
            misses += [miss] if miss else []
            if found or not (need.is_optional and need.is_reexported):
                mapped[chain[0]].append(found or need.name)
            if found is None:
                continue
            links[chain[0], need.name] = names[_key(need.name, root)] = found
            if found not in mapped and found not in added:
                added.append(found)
                names.setdefault(_key(found.soname or need.name, root), found)
                pending.append((found, *chain))
    program, inherited = (host.program, host.global_scope) if host else (root, ())
    state = (program, is_global, inherited, mapped, names)
    return Load(root, host, tuple(added), links, tuple(misses), *state)


def is_from_machine(library: Binary) -> bool:
    """Whether it belongs to this machine or its Python, and so may not be on another."""
    return library_index.is_in_system_folder(library) or naming.is_python(library.name)


def _pick(
    index: LibraryIndex, need: Need, chain: tuple[Binary, ...], loaded: Binary | None
) -> tuple[Binary | None, Miss | None]:
    """The library to go on with, and the miss if the loader would not have found it."""
    importer = chain[0]
    policy = index.policy(importer)
    is_promised = policy is None or policy.allows(need.name)
    if loaded and (is_promised or index.owner(loaded) or not is_from_machine(loaded)):
        return loaded, None
    found, tried = index.search(need.name, chain, is_promised)
    if found:
        return found, None
    root = next(filter(index.owner, chain[::-1]), importer)
    substitute = index.find_anywhere(need.name, root)
    if not (substitute or is_promised):
        substitute = loaded or index.search(need.name, chain, asks_system=True)[0]
    return substitute, Miss(need, chain, tried, substitute)


def _key(name: str, binary: Binary) -> str:
    return naming.base_name(name).lower() if binary.format is Format.PE else name


def definitions(
    scope: Iterable[Binary], name: str, version: str | None = None
) -> Iterator[tuple[Binary, Symbol]]:
    """The definitions in `scope` that a reference would accept. The first wins, weak or not."""
    for binary in scope:
        if (symbols := binary.exports.get(name)) and (symbol := _accepted(symbols, version)):
            yield binary, symbol


def _accepted(symbols: Sequence[Symbol], version: str | None) -> Symbol | None:
    if version:
        return next((each for each in symbols if each.version in (version, None)), None)
    # A file from before the library had versions gets the first one, or else the default.
    first = next((each for each in symbols if each.is_first_version), None)
    return first or next((each for each in symbols if each.is_default_version), None)
