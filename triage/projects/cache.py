"""The releases on disk, one folder of unpacked wheels each, and how one is fetched.

A release is put together in a staging folder, under its lock, and renamed into place. So a folder
with a release's name is whole, unless something has damaged it since, which its manifest tells.
"""

import errno
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from triage.projects.downloads import Downloads
from triage.projects.pip import Installer
from triage.system import files
from triage.system.errors import TriageError
from triage.system.progress import Progress, silent

_MANIFEST = "manifest.json"
_STAGING = ".staging"


def root() -> Path:
    """The folder that holds the cached releases."""
    return files.cache_folder("toolchains")


def lookup(name: str) -> Path | None:
    """The folder of a release, if it is here and undamaged."""
    return root() / name if _is_intact(root() / name) else None


def size(name: str) -> int:
    """The bytes that a cached release takes."""
    return sum(path.stat().st_size for path in (root() / name).rglob("*") if path.is_file())


@contextmanager
def staging(name: str, progress: Progress = silent) -> Iterator[Path]:
    """An empty folder, and the sole right to change this release until the block ends."""
    folder = root() / _STAGING / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(folder.parent)
    lock = FileLock(f"{folder}.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=1)
        except Timeout:
            progress(f"Waiting for another run that is fetching {name}")
    try:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()


def _install(name: str, site: Path, staging_folder: Path) -> Path:
    """Moves the unpacked wheels in `site` into the cache, in place of any earlier copy."""
    paths = filter(Path.is_file, site.rglob("*"))
    _write_manifest(site, {each.relative_to(site).as_posix(): files.crc32(each) for each in paths})
    _move_aside(name, staging_folder)
    return site.rename(root() / name)


def remove(name: str, progress: Progress = silent) -> None:
    with staging(name, progress) as folder:
        _move_aside(name, folder)


def _move_aside(name: str, staging_folder: Path) -> None:
    with suppress(FileNotFoundError):
        (root() / name).rename(staging_folder / "retired")


def _remove_abandoned(staging_root: Path) -> None:
    """Removes what killed runs have left: each staging folder whose lock nobody holds."""
    for folder in filter(Path.is_dir, staging_root.iterdir()):
        with suppress(Timeout), FileLock(f"{folder}.lock", timeout=0):
            shutil.rmtree(folder, ignore_errors=True)


def _stamp(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mode & 0o100, status.st_mtime_ns]


def _write_manifest(site: Path, checksums: dict[str, int]) -> None:
    manifest = {name: [crc, *_stamp(site / name)] for name, crc in checksums.items()}
    files.write_atomically(site / _MANIFEST, json.dumps(manifest))


def _is_intact(site: Path) -> bool:
    """Only files whose time has changed are read, as after copying the cache."""
    try:
        manifest = json.loads((site / _MANIFEST).read_bytes())
        touched = False
        for name, (crc, *stamp) in manifest.items():
            now = _stamp(site / name)
            if now != stamp and (now[:-1] != stamp[:-1] or files.crc32(site / name) != crc):
                return False
            touched |= now != stamp
    except (OSError, ValueError, TypeError, AttributeError):
        return False
    if touched:
        with suppress(OSError):
            _write_manifest(site, {name: entry[0] for name, entry in manifest.items()})
    return bool(manifest)


def fetch(name: str, label: str, downloads: Downloads, unpack: Callable[[Installer], Path]) -> Path:
    """The folder of a release, which `unpack` makes unless an undamaged copy is here."""
    try:
        with staging(name, downloads.progress) as folder:
            return lookup(name) or _install(name, unpack(Installer(downloads, folder)), folder)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        fix = "Free some space (`iree-triage toolchain remove`)" if is_full else "Make it writable"
        raise TriageError(
            f"Cannot put {label} into {root()}: {error.strerror or error}.",
            f"{fix}, or set IREE_TRIAGE_CACHE to another folder.",
        ) from error
