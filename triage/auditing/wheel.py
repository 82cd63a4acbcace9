"""Unpacks what the audit reads of a wheel, laid out as an installer would."""

import contextlib
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath, PureWindowsPath

from packaging.utils import parse_wheel_filename

from triage.auditing import naming
from triage.auditing.package import SOURCE_SUFFIXES, Package, read_distribution
from triage.system.binary.model import UnreadableError
from triage.system.binary.read import HEAD, Kind, kind_of

MOST_MEMBERS = 500_000
MOST_BYTES = 16 << 30
MOST_COMPRESSION = 100
"""For a wheel that unpacks to more than `ALWAYS_ALLOWED`. Real ones stay under 10."""
ALWAYS_ALLOWED = 64 << 20

_SITE = "lib/python3/site-packages"
_SCHEME = {"purelib": _SITE, "platlib": _SITE, "scripts": "bin", "data": ""}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


def unpack(wheel: Path, prefix: Path, is_whole: bool = False) -> tuple[Package, dict[Path, str]]:
    """Unpacks under `prefix`. Returns the package, and the member's name for each file.

    Only binaries, Python code and metadata are written, unless the whole is asked for.
    """
    written = {}
    try:
        with zipfile.ZipFile(wheel) as archive:
            _refuse_if_unsafe(archive.infolist(), wheel.stat().st_size)
            for member in archive.infolist():
                path = prefix / _installed_at(member.filename)
                if not member.is_dir() and _extract(archive, member, path, is_whole):
                    written[path] = member.filename
    except OSError as error:
        if shutil.disk_usage(prefix).free < ALWAYS_ALLOWED:
            raise
        raise UnreadableError(f"cannot be unpacked: {error.strerror or error}") from error
    except _DAMAGE as error:
        raise UnreadableError(f"is truncated, corrupt or not a wheel ({error})") from error
    root = prefix / _SITE
    info = min(root.glob("*.dist-info"), default=None)
    package = read_distribution(info) if info else Package(root, (), True)
    with contextlib.suppress(ValueError):  # Installers go by the name, if it has tags.
        package = replace(package, tags=parse_wheel_filename(wheel.name)[3])
    files = tuple(dict.fromkeys([*written, *package.files]))
    return replace(package, files=files, wheel=wheel), written


def link_beside(package: Package, required: Sequence[Package]) -> None:
    """Links what an unpacked wheel requires into its folder, for paths like `$ORIGIN/../torch`."""
    homes: dict[tuple[str, ...], set[Path]] = defaultdict(set)
    for other in required:
        depth = len(other.root.parts)
        for parts in (path.parts for path in other.files if path.parts[:depth] == other.root.parts):
            for end in range(depth + 1, len(parts) + 1):
                homes[parts[depth:end]].add(other.root)
    # A folder that several packages share, such as a namespace, is made here and gets links itself.
    shared: set[tuple[str, ...]] = {()}
    for parts, roots in homes.items():
        if parts[:-1] in shared:
            place, target = package.root.joinpath(*parts), min(roots).joinpath(*parts)
            with contextlib.suppress(OSError):
                if place.is_symlink() or not (
                    place.is_dir() or (len(roots) > 1 and target.is_dir())
                ):
                    place.symlink_to(target)
                else:
                    place.mkdir(exist_ok=True)
                    shared.add(parts)


def _refuse_if_unsafe(members: list[zipfile.ZipInfo], packed: int) -> None:
    size = sum(member.file_size for member in members)
    is_dense = size > max(ALWAYS_ALLOWED, MOST_COMPRESSION * packed)
    if is_dense or size > MOST_BYTES or len(members) > MOST_MEMBERS:
        raise UnreadableError(
            f"is refused as an archive bomb: {packed:,} bytes would unpack to {size:,}"
        )
    for member in members:
        path = PureWindowsPath(member.filename)  # Splits at either kind of slash.
        if path.anchor or ".." in path.parts:
            raise UnreadableError(f"is refused: its path {member.filename} escapes the archive")
        # zipfile bounds what it inflates at a time for deflate alone, which is what wheels use.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnreadableError(f"is refused: {member.filename} is not stored or deflated")


def _installed_at(name: str) -> PurePosixPath:
    parts = PurePosixPath(name).parts
    if len(parts) > 2 and parts[0].endswith(".data") and parts[1] in _SCHEME:
        return PurePosixPath(_SCHEME[parts[1]], *parts[2:])
    return PurePosixPath(_SITE, *parts)


def _extract(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path, is_wanted: bool
) -> bool:
    with archive.open(member) as source:
        head = source.read(HEAD)
        is_text = is_wanted or path.suffix in SOURCE_SUFFIXES or path.parent.suffix == ".dist-info"
        if not is_text and kind_of(head) is Kind.OTHER and not naming.looks_like_library(path.name):
            return False
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as target:
            target.write(head)
            shutil.copyfileobj(source, target, 1 << 20)
    return True
