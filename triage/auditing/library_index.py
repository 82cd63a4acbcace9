"""Where each platform's loader looks, and every binary that it could pick, each read once."""

import glob
import itertools
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from triage.auditing import naming
from triage.auditing.finding import RULES, Finding, Severity
from triage.auditing.package import Package, link_beside
from triage.auditing.requirements import Interpreter, Requirements, resolve
from triage.auditing.tags import Policy, policy_of
from triage.system.binary.model import Binary, Format, UnreadableError
from triage.system.binary.read import read_binaries
from triage.system.host import loader

_ORIGIN = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}|@loader_path")
_LIB = re.compile(r"\$LIB\b|\$\{LIB\}")
_PLATFORM = re.compile(r"\$PLATFORM\b|\$\{PLATFORM\}")
_default_folders = cache(loader.default_library_folders)
MISPLACED_FILE = RULES["misplaced-file"]
_DEPTH = 2
_MOST_ENTRIES = 20_000
_Outcome = tuple[Binary | None, tuple[Path, ...]]


def own_places(
    name: str, chain: Sequence[Binary], is_portable: Callable[[Binary], bool]
) -> list[Path]:
    """The paths tried, in order, before the system's folders.

    `chain` is the file that needs `name`, then the file that loaded that one, and so on.
    A portable file will run on other machines, so the paths of this one do not count.
    """
    importer = chain[0]
    if importer.format is Format.PE:
        # Windows looks beside the file that was opened, in any case of letters.
        folders = dict.fromkeys(binary.path.parent for binary in (chain[-1], importer))
        return [_in_any_case(folder, name) for folder in folders]
    if importer.format is Format.MACH_O and name.startswith("@rpath/"):
        name = name.removeprefix("@rpath/")
    elif "/" in name or importer.format is Format.MACH_O:
        return _expand([name], importer, chain, is_portable(importer))
    # A RUNPATH switches off every RPATH, and ranks below the environment.
    inherited = () if importer.runpath else chain
    places = [place for b in inherited for place in _expand(b.rpath, b, chain, is_portable(b))]
    if importer.format is Format.ELF and not is_portable(importer):
        places += _expand(loader.library_path(), chain[-1], chain, is_portable=False)
    places += _expand(importer.runpath, importer, chain, is_portable(importer))
    return [folder / name for folder in places]


def processor_variants(places: Iterable[Path]) -> Iterator[Path]:
    """The builds for newer processors that glibc would find beside these paths.

    It prefers them, but they serve only some machines. So the plain build is the one to audit.
    """
    for place in places:
        yield from sorted(place.parent.glob(f"glibc-hwcaps/*/{glob.escape(place.name)}"))


def system_places(name: str, importer: Binary) -> Iterator[Path]:
    """The paths in the system's folders that the loader tries, in order."""
    if importer.format is Format.ELF and "/" not in name:
        indexed = loader.indexed_libraries().get(name, [])
        if importer.skips_default_folders:
            yield from (p for p in indexed if not any(map(p.is_relative_to, _default_folders())))
        else:
            yield from indexed
            yield from (folder / name for folder in _default_folders())


def is_only_in_skipped_folders(name: str, importer: Binary) -> bool:
    """For a library that was not found: whether `-z nodefaultlib` is why."""
    return importer.skips_default_folders and name in loader.indexed_libraries()


def runpath_folders(binary: Binary) -> list[Path]:
    """The folders that the file's RUNPATH stands for."""
    places = _expand(binary.runpath, binary, [binary], is_portable=False)
    return [Path(os.path.realpath(place)) for place in places]


def is_relative_to_itself(entry: str) -> bool:
    """Whether a search path begins with `$ORIGIN` or `@loader_path`."""
    return bool(_ORIGIN.match(entry))


def is_in_system_folder(library: Binary) -> bool:
    return library.path.parent in system_folders()


@cache
def linker_folders() -> list[Path]:
    """Where the linker looks for `-lNAME` after the folders of `-L`."""
    return [*sorted(Path("/usr/lib/gcc").glob("*/*"), reverse=True), *sorted(system_folders())]


@cache
def system_folders() -> frozenset[Path]:
    """The folders in which this machine keeps its libraries."""
    indexed = {path.parent for paths in loader.indexed_libraries().values() for path in paths}
    return frozenset(folder.resolve() for folder in (*indexed, *_default_folders()))


def _expand(
    entries: Sequence[str], owner: Binary, chain: Sequence[Binary], is_portable: bool
) -> list[Path]:
    # The kernel follows links to a program; the loader keeps the path by which it found a library.
    origin = (owner.path.resolve() if owner.is_program else owner.path).parent
    places = []
    for entry in (each for given in entries if given for each in _readings(given, owner)):
        if entry.startswith("@executable_path") and chain[-1].is_program:
            places.append(entry.replace("@executable_path", str(chain[-1].path.parent)))
        elif is_relative_to_itself(entry) or not (is_portable or entry.startswith("@")):
            places.append(_ORIGIN.sub(lambda _: str(origin), entry))
    return list(map(Path, places))


def _readings(entry: str, owner: Binary) -> list[str]:
    """`$LIB` depends on the distribution and `$PLATFORM` on the processor, so any value counts."""
    libs = ("lib64", f"lib/{owner.architecture}-linux-gnu", "lib")
    platforms = (owner.architecture, "haswell")
    readings = (_PLATFORM.sub(cpu, _LIB.sub(lib, entry)) for lib in libs for cpu in platforms)
    return list(dict.fromkeys(readings))


def _in_any_case(folder: Path, name: str) -> Path:
    return next((p for p in folder.iterdir() if p.name.lower() == name.lower()), folder / name)


def libraries_near(folder: Path) -> list[Path]:
    """The libraries in `folder` and two levels below it, nearest first."""
    entries = itertools.islice(_entries(folder), _MOST_ENTRIES)
    return [Path(entry.path) for entry in entries if naming.looks_like_library(entry.name)]


def explain_misplaced_file(path: Path) -> Finding | None:
    """Finds where the build put a library that the user named and that does not exist."""
    if not naming.looks_like_library(path.name):
        return None
    wanted = naming.stem(path.name)
    nearby = libraries_near(path.parent) + libraries_near(path.parent.parent)
    for candidate in sorted(nearby, key=lambda each: each.name != path.name):
        stem = naming.stem(candidate.name)
        if (stem == wanted or stem.endswith(f"_{wanted}")) and candidate.is_file():
            cause = f"{path} does not exist, but the build made {candidate}."
            fix = "Load that path, or set the target's OUTPUT_NAME, PREFIX and "
            fix += "LIBRARY_OUTPUT_DIRECTORY (RUNTIME_OUTPUT_DIRECTORY for a DLL)."
            return MISPLACED_FILE.found(Severity.ERROR, [path, candidate], [path.name], cause, fix)
    return None


def _entries(top: Path) -> Iterator[os.DirEntry[str]]:
    pending = deque([(str(top), 0)])
    while pending:
        folder, depth = pending.popleft()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield entry
            elif depth < _DEPTH:
                pending.append((entry.path, depth + 1))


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
        self._nearby = cache(libraries_near)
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
        return next(filter(None, map(self.at, loader.indexed_libraries().get(name, []))), [])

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
        key = (name, tuple(chain) if inherits else importer, asks_system)
        if key not in self._searches:
            self._searches[key] = self._search(name, chain, asks_system)
        return self._searches[key]

    def _search(self, name: str, chain: Sequence[Binary], asks_system: bool) -> _Outcome:
        importer = chain[0]
        tried = tuple(own_places(name, chain, self.is_portable))
        system = system_places(name, importer) if asks_system else ()
        for path in itertools.chain(tried, system, processor_variants(tried)):
            if found := self.first_at([path], importer):
                return found, tried
            if importer.format is Format.ELF and self.damaged and self.damage_at(path):
                return None, (path,)  # glibc gives up here.
        return None, tried

    def find_anywhere(self, need: str, like: Binary) -> Binary | None:
        """The library, wherever it is: by its file's name, or else by the name that it declares."""
        if naming.is_part_of_system(need) and (like.format is not Format.ELF):
            return None
        key = (need, self.owner(like) or like, like.format, like.architecture)
        if key not in self._strays:
            self._strays[key] = self._find_anywhere(need, like)
        return self._strays[key]

    def _find_anywhere(self, need: str, like: Binary) -> Binary | None:
        name, stem = naming.base_name(need).lower(), naming.stem(need)
        near = [path for path in self.candidates(like) if naming.stem(path.name) == stem]
        others = itertools.chain(self._neighbours(like), (b for p in near for b in self.at(p)))
        declared = (each.path for each in others if each.soname == need)
        named = (path for path in near if path.name.lower() == name)
        return self.first_at(named, like) or self.first_at(declared, like)

    def candidates(self, binary: Binary) -> Iterator[Path]:
        """The libraries of its package, of the audit, of its requirements, or in nearby folders."""
        package = self.owner(binary)
        if package:
            yield from package.libraries if package.is_distribution else self._nearby(package.root)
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


def may_share_process(one: Binary, other: Binary) -> bool:
    """Whether the two fit, and are not named for different Pythons."""
    return fits(one, other) and len({naming.python_tag(b.name) for b in (one, other)} - {None}) < 2


def fits(one: Binary, other: Binary) -> bool:
    """Whether the two have one format and architecture."""
    return (one.format, one.architecture) == (other.format, other.architecture)
