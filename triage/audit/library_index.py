"""Every binary that the loader could pick, each read once."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from triage.audit import naming
from triage.audit.interpreter import Interpreter
from triage.audit.misplaced_file import libraries_near
from triage.audit.package import Package, read_distribution
from triage.binary.model import Binary, Format, UnreadableError
from triage.binary.read import read_binaries


class LibraryIndex:
    """Finds and reads libraries by path or by name, and keeps what it has read."""

    def __init__(self, audited: Mapping[Binary, Package], interpreter: Interpreter) -> None:
        self.audited = audited
        self.damaged: dict[Path, UnreadableError] = {}
        self._interpreter = interpreter
        self._read: dict[str, list[Binary]] = {}
        self._dependencies: dict[Package, tuple[list[Path], list[Requirement]]] = {}
        self._nearby: dict[Path, list[Path]] = {}
        for binary in audited:
            self._read.setdefault(os.path.realpath(binary.path), []).append(binary)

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

    def is_portable(self, binary: Binary) -> bool:
        """Whether it comes from a wheel, and so will run on other machines."""
        return binary in self.audited and self.audited[binary].wheel is not None

    def find_anywhere(self, need: str, like: Binary) -> Binary | None:
        """The library, wherever it is: by its file's name, or else by the name that it declares."""
        if naming.is_part_of_system(need) and (like.format is not Format.ELF):
            return None
        name = naming.base_name(need).lower()
        paths = (path for path in self.candidates(like) if path.name.lower() == name)
        stem = naming.stem(name)
        similar = (path for path in self.candidates(like) if naming.stem(path.name) == stem)
        others = chain(self.audited, (each for path in similar for each in self.at(path)))
        declared = (each.path for each in others if each.soname == need)
        return self.first_at(paths, like) or self.first_at(declared, like)

    def candidates(self, binary: Binary) -> Iterator[Path]:
        """The libraries of its package, of the audit, of its dependencies, or in nearby folders."""
        package = self.audited.get(binary)
        if package:
            yield from self._libraries_of(package)
        yield from (each.path for each in self.audited)
        if package:
            yield from self.dependencies(package)[0]

    def dependencies(self, package: Package) -> tuple[list[Path], list[Requirement]]:
        """The libraries of all that `package` requires, and the requirements that are absent."""
        if package not in self._dependencies:
            libraries: list[Path] = []
            absent, seen = [], set()
            pending = list(package.requirements)
            while pending:
                requirement = pending.pop(0)
                if (name := canonicalize_name(requirement.name)) in seen:
                    continue
                seen.add(name)
                if other := self._satisfying(requirement):
                    libraries += self._libraries_of(other)
                    pending += filter(is_unconditional, other.requirements)
                else:
                    absent.append(requirement)
            self._dependencies[package] = libraries, absent
        return self._dependencies[package]

    def _satisfying(self, requirement: Requirement) -> Package | None:
        name = canonicalize_name(requirement.name)
        for package in dict.fromkeys(self.audited.values()):
            if package.wheel and canonicalize_name(package.wheel.name.partition("-")[0]) == name:
                return package
        if (info := self._interpreter.installed(name)) is None:
            return None
        try:
            version = Version(info.stem.partition("-")[2])
        except InvalidVersion:
            return None
        is_allowed = requirement.specifier.contains(version, prereleases=True)
        return read_distribution(info) if is_allowed else None

    def _libraries_of(self, package: Package) -> list[Path]:
        if package.is_distribution:
            return [path for path in package.files if naming.looks_like_library(path.name)]
        if package.root not in self._nearby:
            self._nearby[package.root] = libraries_near(package.root)
        return self._nearby[package.root]


def fits(one: Binary, other: Binary) -> bool:
    """Whether the two can be in one process."""
    return (one.format, one.architecture) == (other.format, other.architecture)


def is_unconditional(requirement: Requirement) -> bool:
    """Whether it is not part of an extra."""
    return "extra" not in str(requirement.marker)
