"""IREE's releases in the cache, and how one is fetched."""

import os
import shutil
from contextlib import suppress
from functools import partial
from pathlib import Path

from packaging.version import Version

from triage.projects import cache
from triage.projects.cache import Installer
from triage.projects.iree import checkout, releases
from triage.projects.iree.toolchain import COMPILER_PROJECTS, RUNTIME_PROJECTS, in_site
from triage.projects.releases import Downloads, Release
from triage.projects.toolchain import Toolchain
from triage.system import process
from triage.system.errors import TriageError
from triage.system.host.table import host_description

NIGHTLY_LINKS = "https://iree.dev/pip-release-links.html"
MOST_NIGHTLIES = 8


def versions() -> list[str]:
    """Every release that has a folder, damaged or not."""
    return [path.name for path in cache.root().glob("[0-9]*") if releases.parse_version(path.name)]


def lookup(version: str) -> Toolchain | None:
    """The release, if it is here and undamaged."""
    if (site := cache.lookup(version)) and _is_nightly(version):
        with suppress(OSError):  # The cache may be read-only.
            os.utime(site)
    return in_site(site) if site else None


def fetch(version: str, downloads: Downloads) -> Toolchain:
    """Downloads and unpacks a release, in place of a damaged copy if there is one."""
    unpack = partial(_unpack, Version(version), downloads)
    toolchain = in_site(cache.fetch(version, f"IREE {version}", downloads, unpack))
    assert toolchain
    nightlies = [cache.root() / each for each in versions() if _is_nightly(each)]
    for site in sorted(nightlies, key=os.path.getmtime)[:-MOST_NIGHTLIES]:
        cache.remove(site.name, downloads.progress)
    return toolchain


def nightlies(downloads: Downloads) -> list[Release]:
    """The nightlies in the cache and in the places that `--find-links` names, oldest first."""
    with process.scratch() as folder:
        pip = Installer(downloads, folder)
        listed = set(versions()).union(*map(pip.listed, COMPILER_PROJECTS))
    if pip.unreachable:
        raise pip.unreachable
    days = ((releases.build_date(each), each) for each in listed if _is_nightly(each))
    return [Release(name, name, day, "") for day, name in sorted(days) if day]


def _is_nightly(version: str) -> bool:
    is_dated = releases.parse_version(version) and releases.build_date(version)
    return bool(is_dated) and not releases.by_version(version)


def _unpack(version: Version, downloads: Downloads, pip: Installer) -> Path:
    """Returns a new folder with the compiler and, where there is one, the runtime."""
    # The projects were renamed when IREE went from dates to numbered versions.
    is_dated = releases.is_dated(version)
    site = pip.install(COMPILER_PROJECTS[is_dated], version)
    if site is None:
        raise pip.unreachable or _not_found(version, downloads)
    if in_site(site) is None:
        raise TriageError(f"The wheel of {version} holds no IREE compiler.", "Choose another one.")
    runtime = pip.install(RUNTIME_PROJECTS[is_dated], version)
    known = releases.by_version(str(version))
    if runtime is None and pip.unreachable and known and known.has_runtime:
        raise pip.unreachable
    if runtime is None and not is_dated and version.micro:
        # A patch of the compiler alone goes with the runtime that it was made for.
        minor = Version(f"{version.major}.{version.minor}.0")
        runtime = pip.install(RUNTIME_PROJECTS[0], minor)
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
    if downloads.find_links and _is_nightly(str(version)):
        return TriageError(
            f"The nightly {version} is not on offer for {host_description()}. "
            "IREE's page lists only the newest 900 builds.",
            f"Take its wheels from {checkout.URL}/releases, and give their folder to --find-links.",
        )
    return TriageError(
        f"The package index has no IREE {version} for {host_description()}.",
        "See `iree-triage toolchain list --all`; for a nightly build, add --nightlies.",
    )
