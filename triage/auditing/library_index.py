"""Every binary that the loader could pick, each read once."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from triage.auditing import naming, search
from triage.auditing.package import Package, link_beside
from triage.auditing.requirements import Interpreter, Requirements, resolve
from triage.auditing.search import libraries_near
from triage.auditing.tags import Policy, policy_of
from triage.system.binary.model import Binary, Format, UnreadableError
from triage.system.binary.read import read_binaries

_Outcome = tuple[Binary | None, tuple[Path, ...]]


class LibraryIndex:
    """Finds and reads libraries by path or by name, and keeps what it has read.

    `wheels` are all that the user named. One supplies another only if that requires it.
    """

    def __init__(
        self, audited: Mapping[Binary, Package], wheels: Sequence[Package], python: Interpreter
    ) -> None:
        self.audited = audited
        self.damaged: dict[Path, UnreadableError] = {}
        self._wheels, self._python = wheels, python
        self._read: dict[str, list[Binary]] = {}
        self._requirements: dict[Package, Requirements] = {}
        self._owners: dict[Path, Package] = {}
        self._searches: dict[object, _Outcome] = {}
        self._strays: dict[object, Binary | None] = {}
        self._nearby: dict[Path, list[Path]] = {}
        self._policies = {each: policy_of(each.tags) for each in wheels}
        for binary in audited:
            self._read.setdefault(os.path.realpath(binary.path), []).append(binary)
        for package in set(audited.values()).intersection(wheels):
            link_beside(package, self.requirements(package).packages)

    def at(self, path: Path) -> list[Binary]:
        """What the file holds: nothing, one binary, or one for each architecture."""
        if not os.path.isfile(path):  # noqa: PTH113 (Path's raises if the name is too long)
            return []
        if (real := os.path.realpath(path)) not in self._read:
            try:
                self._read[real] = read_binaries(path.parent.resolve() / path.name)
            except UnreadableError as error:
                self._read[real] = []
                self.damaged[Path(real)] = error
        return self._read[real]

    def damage_at(self, path: Path) -> UnreadableError | None:
        """Why the file could not be read, if it has been tried."""
        return self.damaged.get(Path(os.path.realpath(path)))

    def first_at(self, paths: Iterable[Path], like: Binary) -> Binary | None:
        """The first binary at `paths` for the platform of `like`, as the loader picks it."""
        return next((each for path in paths for each in self.at(path) if fits(each, like)), None)

    def on_this_machine(self, name: str) -> list[Binary]:
        """The system's library of this name, for whichever processor."""
        return next(filter(None, map(self.at, search.indexed_places(name))), [])

    def is_portable(self, binary: Binary) -> bool:
        """Whether it comes from a wheel, and so will run on other machines."""
        return binary in self.audited and self.audited[binary].wheel is not None

    def policy(self, binary: Binary) -> Policy | None:
        """What the tag promises, if this is an ELF file from a wheel."""
        is_elf = binary.format is Format.ELF and binary in self.audited
        return self._policies.get(self.audited[binary]) if is_elf else None

    def owner(self, binary: Binary) -> Package | None:
        """The audited package, or the requirement of one, that has this file."""
        return self.audited.get(binary) or self._owners.get(binary.path)

    def search(self, name: str, chain: Sequence[Binary], asks_system: bool) -> _Outcome:
        """The library that the loader's search finds, and the places that explain its absence.

        `chain` is the file that needs `name`, then the file that loaded that one, and so on.
        """
        importer = chain[0]
        inherits = importer.format is not Format.ELF or not importer.runpath
        if (
            key := (name, tuple(chain) if inherits else importer, asks_system)
        ) not in self._searches:
            self._searches[key] = self._search(name, chain, asks_system)
        return self._searches[key]

    def _search(self, name: str, chain: Sequence[Binary], asks_system: bool) -> _Outcome:
        importer = chain[0]
        tried = tuple(search.own_places(name, chain, self.is_portable))
        system = search.system_places(name, importer) if asks_system else ()
        for path in itertools.chain(tried, system, search.processor_variants(tried)):
            if found := self.first_at([path], importer):
                return found, tried
            if importer.format is Format.ELF and self.damaged and self.damage_at(path):
                return None, (path,)  # glibc gives up here.
        return None, tried

    def find_anywhere(self, need: str, like: Binary) -> Binary | None:
        """The library, wherever it is: by its file's name, or else by the name that it declares."""
        if naming.is_part_of_system(need) and (like.format is not Format.ELF):
            return None
        if (
            key := (need, self.owner(like) or like, like.format, like.architecture)
        ) not in self._strays:
            self._strays[key] = self._find_anywhere(need, like)
        return self._strays[key]

    def _find_anywhere(self, need: str, like: Binary) -> Binary | None:
        name, stem = naming.base_name(need).lower(), naming.stem(need)
        near = [path for path in self.candidates(like) if naming.stem(path.name) == stem]
        others = itertools.chain(
            self._neighbours(like), (each for path in near for each in self.at(path))
        )
        declared = (each.path for each in others if each.soname == need)
        named = (path for path in near if path.name.lower() == name)
        return self.first_at(named, like) or self.first_at(declared, like)

    def candidates(self, binary: Binary) -> Iterator[Path]:
        """The libraries of its package, of the audit, of its requirements, or in nearby folders."""
        package = self.owner(binary)
        if package:
            yield from self._libraries_of(package)
        yield from (each.path for each in self._neighbours(binary))
        for other in self.requirements(package).packages if package else ():
            yield from other.libraries

    def requirements(self, package: Package) -> Requirements:
        """What `package` requires, as far as that is at hand."""
        if package not in self._requirements:
            found = self._requirements[package] = resolve(package, self._wheels, self._python)
            self._owners |= {path: each for each in found.packages for path in each.libraries}
        return self._requirements[package]

    def _neighbours(self, binary: Binary) -> Iterator[Binary]:
        """The audited files that will be there when it is. A distribution can count on its own."""
        own = self.owner(binary)
        for other, package in self.audited.items():
            if package is own or not (package.is_distribution and own and own.is_distribution):
                yield other

    def _libraries_of(self, package: Package) -> list[Path]:
        if package.is_distribution:
            return package.libraries
        if package.root not in self._nearby:
            self._nearby[package.root] = libraries_near(package.root)
        return self._nearby[package.root]


def fits(one: Binary, other: Binary) -> bool:
    """Whether the two can be in one process."""
    return (one.format, one.architecture) == (other.format, other.architecture)
