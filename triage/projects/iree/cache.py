"""The releases on disk, one folder of unpacked wheels each, and how one is fetched.

A release is put together in a staging folder, under its lock, and renamed into place. So a folder
with a release's name is whole, unless something has damaged it since, which its manifest tells.
"""

import errno
import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from packaging.version import Version

from triage.projects.downloads import Downloads
from triage.projects.iree import layout, releases
from triage.projects.pip import Installer
from triage.projects.toolchain import Toolchain
from triage.system import files
from triage.system.errors import TriageError
from triage.system.host.table import host_description
from triage.system.progress import Progress, silent

_MANIFEST = "manifest.json"
_STAGING = ".staging"


def root() -> Path:
    """The folder that holds the cached releases."""
    return files.cache_folder("toolchains")


def versions() -> list[str]:
    """Every release that has a folder, damaged or not."""
    return [path.name for path in root().glob("[0-9]*") if releases.parse_version(path.name)]


def lookup(version: str) -> Toolchain | None:
    """The release, if it is here and undamaged."""
    site = root() / version
    return layout.in_site(site) if _is_intact(site) else None


def size(version: str) -> int:
    """The bytes that a cached release takes."""
    return sum(path.stat().st_size for path in (root() / version).rglob("*") if path.is_file())


@contextmanager
def staging(version: str, progress: Progress = silent) -> Iterator[Path]:
    """An empty folder, and the sole right to change this release until the block ends."""
    folder = root() / _STAGING / version
    folder.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(folder.parent)
    lock = _lock(folder)
    while not _acquire(lock, 1):
        progress(f"Waiting for another run that is fetching IREE {version}")
    try:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()


def install(version: str, site: Path, staging_folder: Path) -> Toolchain:
    """Moves the unpacked wheels in `site` into the cache, in place of any earlier copy."""
    if layout.in_site(site) is None:
        raise TriageError(f"The wheel of {version} holds no IREE compiler.", "Choose another one.")
    paths = filter(Path.is_file, site.rglob("*"))
    _write_manifest(site, {path.relative_to(site).as_posix(): _crc(path) for path in paths})
    _retire(version, staging_folder)
    toolchain = layout.in_site(site.rename(root() / version))
    assert toolchain
    return toolchain


def remove(version: str, progress: Progress = silent) -> None:
    with staging(version, progress) as folder:
        _retire(version, folder)


def _retire(version: str, staging_folder: Path) -> None:
    with suppress(FileNotFoundError):
        (root() / version).rename(staging_folder / "retired")


def _lock(staging_folder: Path) -> FileLock:
    return FileLock(f"{staging_folder}.lock")


def _acquire(lock: FileLock, seconds: float) -> bool:
    with suppress(Timeout):
        lock.acquire(seconds)
    return lock.is_locked


def _remove_abandoned(staging_root: Path) -> None:
    """What killed runs have left: a staging folder whose lock nobody holds."""
    for folder in filter(Path.is_dir, staging_root.iterdir()):
        lock = _lock(folder)
        if _acquire(lock, 0):
            shutil.rmtree(folder, ignore_errors=True)
            lock.release()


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
            if now != stamp and (now[:-1] != stamp[:-1] or _crc(site / name) != crc):
                return False
            touched |= now != stamp
    except (OSError, ValueError, TypeError, AttributeError):
        return False
    if touched:
        with suppress(OSError):
            _write_manifest(site, {name: entry[0] for name, entry in manifest.items()})
    return bool(manifest)


def _crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
    return crc


NIGHTLY_LINKS = "https://iree.dev/pip-release-links.html"


def fetch(version: str, downloads: Downloads) -> Toolchain:
    """Downloads and unpacks a release, in place of a damaged copy if there is one."""
    try:
        with staging(version, downloads.progress) as folder:
            if fetched_meanwhile := lookup(version):
                return fetched_meanwhile
            return install(version, _unpack(Version(version), downloads, folder), folder)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        mend = "Free some space (`iree-triage toolchain remove`)" if is_full else "Make it writable"
        raise TriageError(
            f"Cannot put IREE {version} into {root()}: {error.strerror or error}.",
            f"{mend}, or set IREE_TRIAGE_CACHE to another folder.",
        ) from error


def _unpack(version: Version, downloads: Downloads, folder: Path) -> Path:
    """Returns a new folder in `folder` with the compiler and, where there is one, the runtime."""
    pip = Installer(downloads, folder)
    # The projects were renamed when IREE went from dates to numbered versions.
    is_dated = releases.is_dated(version)
    site = pip.install(layout.COMPILER_PROJECTS[is_dated], version)
    if site is None:
        raise pip.unreachable or _not_found(version, downloads)
    runtime = pip.install(layout.RUNTIME_PROJECTS[is_dated], version)
    known = releases.by_version(str(version))
    if runtime is None and pip.unreachable and known and known.has_runtime:
        raise pip.unreachable
    if runtime is None and not is_dated and version.micro:
        # A patch of the compiler alone goes with the runtime that it was made for.
        minor = Version(f"{version.major}.{version.minor}.0")
        runtime = pip.install(layout.RUNTIME_PROJECTS[0], minor)
    if runtime:
        shutil.copytree(runtime, site, copy_function=shutil.move, dirs_exist_ok=True)
    return site


def _not_found(version: Version, downloads: Downloads) -> TriageError:
    if downloads.offline:
        state = "is damaged" if str(version) in versions() else "is not"
        return TriageError(
            f"IREE {version} {state} in the cache, and --offline forbids downloading it.",
            f"Run `iree-triage toolchain install {version}`, or give --find-links a folder with "
            "its wheels.",
        )
    return TriageError(
        f"The package index has no IREE {version} for {host_description()}.",
        "See `iree-triage toolchain list --all`; for a nightly build, add "
        f"--find-links {NIGHTLY_LINKS}.",
    )
