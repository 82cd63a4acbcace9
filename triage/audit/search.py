"""Where each platform's loader looks for a library."""

import contextlib
import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from triage.binary.model import Binary, Format

_ORIGIN = re.compile(r"\$ORIGIN|\$\{ORIGIN\}|@loader_path")
_SYSTEM_CONFIGURATION = "/etc/ld.so.conf"
_TRUSTED_FOLDERS = ("/lib64", "/usr/lib64", "/lib", "/usr/lib")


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
        places += map(Path, filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":")))
    places += _expand(importer.runpath, importer, chain, is_portable(importer))
    return [folder / name for folder in places]


def system_places(name: str, importer: Binary) -> list[Path]:
    if importer.format is not Format.ELF or "/" in name:
        return []
    return [folder / name for folder in system_folders()]


def runpath_folders(binary: Binary) -> list[Path]:
    places = _expand(binary.runpath, binary, [binary], is_portable=False)
    return [Path(os.path.realpath(place)) for place in places]


def is_relative_to_itself(entry: str) -> bool:
    return bool(_ORIGIN.match(entry))


@cache
def system_folders() -> tuple[Path, ...]:
    """Those that `ldconfig` indexes."""
    folders = [*_configured(Path(_SYSTEM_CONFIGURATION), depth=0), *_TRUSTED_FOLDERS]
    return tuple(dict.fromkeys(Path(folder).resolve() for folder in folders))


def _configured(file: Path, depth: int) -> Iterator[str]:
    with contextlib.suppress(OSError):
        for line in file.read_text(errors="replace").splitlines():
            match line.partition("#")[0].split():
                case ["include", pattern] if depth < 4:
                    for included in sorted(glob.glob(str(file.parent / pattern))):  # noqa: PTH207
                        yield from _configured(Path(included), depth + 1)
                case [folder]:
                    yield folder


def _expand(
    entries: Sequence[str], owner: Binary, chain: Sequence[Binary], is_portable: bool
) -> list[Path]:
    # The kernel follows links to a program; the loader keeps the path by which it found a library.
    origin = (owner.path.resolve() if owner.is_program else owner.path).parent
    places = []
    for entry in entries:
        if entry.startswith("@executable_path") and chain[-1].is_program:
            places.append(entry.replace("@executable_path", str(chain[-1].path.parent)))
        elif is_relative_to_itself(entry) or not (is_portable or entry.startswith("@")):
            places.append(_ORIGIN.sub(lambda _: str(origin), entry))
    return list(map(Path, places))


def _in_any_case(folder: Path, name: str) -> Path:
    return next((p for p in folder.iterdir() if p.name.lower() == name.lower()), folder / name)
