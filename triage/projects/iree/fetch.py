"""Gets a release into the cache."""

import errno
import shutil
from pathlib import Path

from packaging.version import Version

from triage.errors import TriageError
from triage.host.table import host_description
from triage.projects.iree import cache, layout, releases
from triage.toolchain.downloads import Downloads
from triage.toolchain.model import Toolchain
from triage.toolchain.pip import Installer

NIGHTLY_LINKS = "https://iree.dev/pip-release-links.html"


def fetch(version: str, downloads: Downloads) -> Toolchain:
    """Downloads and unpacks a release, in place of a damaged copy if there is one."""
    try:
        with cache.staging(version, downloads.progress) as folder:
            if fetched_meanwhile := cache.lookup(version):
                return fetched_meanwhile
            return cache.install(version, _unpack(Version(version), downloads, folder), folder)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        mend = "Free some space (`iree-triage toolchain remove`)" if is_full else "Make it writable"
        raise TriageError(
            f"Cannot put IREE {version} into {cache.root()}: {error.strerror or error}.",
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
        state = "is damaged" if str(version) in cache.versions() else "is not"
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
