"""Where each platform's loader looks for a library, and where a misplaced one may be."""

import glob
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, Severity
from triage.system.binary.model import Binary, Format
from triage.system.host import loader

_ORIGIN = re.compile(r"\$ORIGIN\b|\$\{ORIGIN\}|@loader_path")
_LIB = re.compile(r"\$LIB\b|\$\{LIB\}")
_PLATFORM = re.compile(r"\$PLATFORM\b|\$\{PLATFORM\}")
_default_folders = cache(loader.default_library_folders)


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
        indexed = indexed_places(name)
        if importer.skips_default_folders:
            yield from (p for p in indexed if not any(map(p.is_relative_to, _default_folders())))
        else:
            yield from indexed
            yield from (folder / name for folder in _default_folders())


def indexed_places(name: str) -> list[Path]:
    """Where this machine's `ld.so.cache` has a library."""
    return loader.indexed_libraries().get(name, [])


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


MISPLACED_FILE = Rule(
    "misplaced-file",
    "A file's name or folder is not the one that is asked for.",
    "The build made the library, but not where or as it is loaded. Change the path, or the "
    "target's output name and folder.",
)

_DEPTH = 2
_MOST_ENTRIES = 20_000


def libraries_near(folder: Path) -> list[Path]:
    """The libraries in `folder` and two levels below it, nearest first."""
    entries = islice(_entries(folder), _MOST_ENTRIES)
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
            return MISPLACED_FILE.found(
                Severity.ERROR,
                [path, candidate],
                [path.name],
                f"{path} does not exist, but the build made {candidate}.",
                "Load that path, or set the target's OUTPUT_NAME, PREFIX and "
                "LIBRARY_OUTPUT_DIRECTORY (RUNTIME_OUTPUT_DIRECTORY for a DLL).",
            )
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
