"""Lists, installs and removes releases."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from triage.projects.cache import remove as remove_cached
from triage.projects.cache import size as size_of_cached
from triage.projects.iree import cache, find, releases
from triage.projects.releases import DEFAULT_DOWNLOADS, Downloads, Release
from triage.system.errors import TriageError
from triage.system.progress import Progress, silent


class State(StrEnum):
    """Whether a release is on this machine, and where."""

    INSTALLED = "installed"
    """With iree-triage, in its Python environment."""
    CACHED = "cached"
    DAMAGED = "damaged"
    AVAILABLE = "available"


@dataclass(frozen=True)
class ListedToolchain:
    """`release` is None for a nightly build. `size` is the bytes that it takes in the cache."""

    version: str
    state: State
    release: Release | None
    folder: Path | None = None
    size: int | None = None


def entries(*, everything: bool = False) -> list[ListedToolchain]:
    """Those on this machine, or every one that is known. Newest first; needs no network."""
    versions = set(cache.versions())
    with suppress(TriageError):
        versions.add(find.installed().version)
    if everything:
        versions.update(release.version for release in releases.all_releases())
    return [_entry(version) for version in sorted(versions, key=releases.age_key, reverse=True)]


def install(name: str, downloads: Downloads = DEFAULT_DOWNLOADS) -> ListedToolchain:
    return _entry(find.resolve(_version(name), downloads).version)


def remove(names: list[str], progress: Progress = silent) -> list[ListedToolchain]:
    """The entries as they were. Nothing is removed unless every name is in the cache."""
    chosen = [_entry(version) for version in dict.fromkeys(map(_version, names))]
    for entry in chosen:
        if entry.size is None:
            is_ours = entry.state is State.INSTALLED
            raise TriageError(
                f"IREE {entry.version} is not in the cache.",
                "It is part of this Python environment: remove it with pip."
                if is_ours
                else "See `iree-triage toolchain list`.",
            )
    for entry in chosen:
        remove_cached(entry.version, progress)
    return chosen


def _version(name: str) -> str:
    if version := find.pip_version(name):
        return version
    raise TriageError(
        f"{name!r} is not the name of a release.",
        "Name one such as 3.9.0 or 20240410.859; see `iree-triage toolchain list --all`.",
    )


def _entry(version: str) -> ListedToolchain:
    release = next((r for r in releases.all_releases() if r.version == version), None)
    size = size_of_cached(version) if version in cache.versions() else None
    with suppress(TriageError):
        if find.installed().version == version:
            return ListedToolchain(version, State.INSTALLED, release, find.installed().folder, size)
    if toolchain := cache.lookup(version):
        return ListedToolchain(version, State.CACHED, release, toolchain.folder, size)
    return ListedToolchain(
        version, State.AVAILABLE if size is None else State.DAMAGED, release, size=size
    )
