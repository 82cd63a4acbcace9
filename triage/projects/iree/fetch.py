"""Gets a release into the cache."""

import errno
from collections.abc import Iterator
from pathlib import Path

from packaging.version import Version

from triage import host
from triage.errors import TriageError
from triage.projects.iree import cache, layout, releases
from triage.projects.iree.index import Index, Wheel
from triage.toolchain.downloads import Downloads
from triage.toolchain.model import Toolchain

NIGHTLY_LINKS = "https://iree.dev/pip-release-links.html"


def fetch(version: str, downloads: Downloads) -> Toolchain:
    """Downloads and unpacks a release, in place of a damaged copy if there is one."""
    index = Index(downloads)
    wheels = _choose_wheels(Version(version), index, downloads)
    version = str(wheels[0].version)
    try:
        with cache.staging(version, downloads.progress) as folder:
            if fetched_meanwhile := cache.lookup(version):
                return fetched_meanwhile
            paths = [index.download(wheel, folder) for wheel in wheels]
            downloads.progress(f"Unpacking IREE {version}")
            return cache.install(version, paths, folder)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        mend = "Free some space (`iree-triage toolchain remove`)" if is_full else "Make it writable"
        raise TriageError(
            f"Cannot put IREE {version} into {cache.root()}: {error.strerror or error}.",
            f"{mend}, or set IREE_TRIAGE_CACHE to another folder.",
        ) from error


def _choose_wheels(version: Version, index: Index, downloads: Downloads) -> list[Wheel]:
    """The compiler's wheel and, where there is one, the runtime's."""
    for place in downloads.find_links:
        if "://" not in place and not Path(place).expanduser().exists():
            raise TriageError(f"--find-links {place} does not exist.", "Name a folder or a URL.")
    compiler = next(_wheels(index, layout.COMPILER_PROJECTS, version), None)
    if compiler is None:
        raise index.trouble or _not_found(version, downloads)
    runtime_versions = [version]
    if not releases.is_dated(version) and version.micro:
        # A patch of the compiler alone goes with the runtime that it was made for.
        runtime_versions.append(Version(f"{version.major}.{version.minor}.0"))
    runtimes = (w for v in runtime_versions for w in _wheels(index, layout.RUNTIME_PROJECTS, v))
    runtime = next(runtimes, None)
    known = releases.by_version(str(version))
    if runtime is None and index.trouble and known and known.has_runtime:
        raise index.trouble
    return [compiler, runtime] if runtime else [compiler]


def _wheels(index: Index, projects: tuple[str, ...], version: Version) -> Iterator[Wheel]:
    # The projects were renamed when IREE went from dates to numbered versions.
    for project in reversed(projects) if releases.is_dated(version) else projects:
        yield from (wheel for wheel in index.wheels(project) if wheel.version == version)


def _not_found(version: Version, downloads: Downloads) -> TriageError:
    if downloads.offline:
        state = "is damaged" if str(version) in cache.versions() else "is not"
        return TriageError(
            f"IREE {version} {state} in the cache, and --offline forbids downloading it.",
            f"Run `iree-triage toolchain install {version}`, or give --find-links a folder with "
            "its wheels.",
        )
    return TriageError(
        f"The package index has no IREE {version} for {host.description()}.",
        "See `iree-triage toolchain list --all`; for a nightly build, add "
        f"--find-links {NIGHTLY_LINKS}.",
    )
