"""A model of the dynamic loader: which files a load brings in, and whose definition wins."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from triage.audit import naming, search
from triage.audit.library_index import LibraryIndex
from triage.binary.model import Binary, Format, Import, Need, Symbol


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

    @cached_property
    def scope(self) -> tuple[Binary, ...]:
        """Where symbols are looked up, in order: the global scope, then the local one."""
        return (*(self.host.scope if self.host else ()), *self.added)

    def suppliers(self, importer: Binary) -> Iterator[tuple[Import, Binary | None]]:
        """Each import with the first file in scope that has it."""
        others = [each for each in self.scope if each is not importer]
        for wanted in importer.imports:
            found = next(definitions(others, wanted.name, wanted.version), None)
            yield wanted, found[0] if found else None

    @property
    def program(self) -> Binary:
        """The first file of the process."""
        return self.host.program if self.host else self.root

    def known_names(self) -> dict[str, Binary]:
        """The loaded libraries by SONAME, and by each name that they were asked for by."""
        asked = {_key(name, each): each for (_, name), each in self.links.items()}
        own = {_key(each.soname, each): each for each in self.added[::-1] if each.soname}
        return own | asked | (self.host.known_names() if self.host else {})

    def unseen(self) -> list[str]:
        """The libraries in scope that we cannot read, and that could define anything."""
        lost = [miss.need.name for miss in self.misses if not miss.substitute]
        return [*(self.host.unseen() if self.host else ()), *lost]

    def needed_by(self, binary: Binary) -> list[Binary]:
        """The libraries that the loader picked for the direct needs of `binary`."""
        return [each for need in binary.needs if (each := self.links.get((binary, need.name)))]


def load(index: LibraryIndex, root: Binary, host: Load | None = None) -> Load:
    """Follows the loader as it starts `root`, or opens it in the process `host`."""
    present = list(host.scope if host else ())
    by_name = {_key(root.soname, root): root} if root.soname else {}
    by_name |= host.known_names() if host else {}
    added = [] if root in present else [root]
    links, misses = {}, []
    # A program's RPATH also serves what it opens.
    openers = [host.program] if host and host.program.is_program else []
    pending = deque([(root, *openers)] if added else [])
    while pending:
        chain = pending.popleft()
        for need in chain[0].needs:
            found = by_name.get(_key(need.name, root))
            if found is None:
                found, tried = _search(index, need.name, chain)
                if found is None:
                    found = index.find_anywhere(need.name, root)
                    misses.append(Miss(need, chain, tuple(tried), found))
            if found is None:
                continue
            links[chain[0], need.name] = by_name[_key(need.name, root)] = found
            if found not in present and found not in added:
                added.append(found)
                by_name.setdefault(_key(found.soname or need.name, root), found)
                pending.append((found, *chain))
    return Load(root, host, tuple(added), links, tuple(misses))


def _search(
    index: LibraryIndex, name: str, chain: Sequence[Binary]
) -> tuple[Binary | None, list[Path]]:
    """The library, and the places that would explain its absence."""
    importer = chain[0]
    tried = search.own_places(name, chain, index.is_portable)
    for path in (*tried, *search.system_places(name, importer)):
        if found := index.first_at([path], importer):
            return found, tried
        if importer.format is Format.ELF and index.damage_at(path):
            return None, [path]  # glibc gives up here.
    return None, tried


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
