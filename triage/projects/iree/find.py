"""From what the user typed to a toolchain."""

import functools
import importlib.util
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from packaging.version import Version

from triage.projects.iree import cache, releases
from triage.projects.iree.cache import fetch
from triage.projects.iree.toolchain import (
    IreeToolchain,
    around,
    in_folder,
    in_site,
    native_executable,
    runtime_in,
)
from triage.projects.lookup import which
from triage.projects.releases import DEFAULT_DOWNLOADS, Downloads
from triage.projects.toolchain import Toolchain, tool_at
from triage.system.errors import OutOfTimeError, TriageError


@functools.cache
def installed() -> IreeToolchain:
    """The wheels that iree-triage itself was installed with."""
    spec = importlib.util.find_spec("iree")
    sites = [Path(folder).parent for folder in (spec and spec.submodule_search_locations) or ()]
    toolchain = next(filter(None, map(in_site, sites)), None)
    if toolchain is None:
        raise TriageError(
            "IREE's compiler is not installed in this Python environment.",
            "Run: pip install iree-base-compiler iree-base-runtime",
        )
    runtimes = filter(None, (toolchain.runtime_folder, *map(runtime_in, sites)))
    return replace(toolchain, runtime_folder=next(runtimes, None))


def latest(downloads: Downloads = DEFAULT_DOWNLOADS) -> Toolchain:
    """The newest release that we know, or a newer one that is installed.

    If it cannot be fetched, this is the newest on the machine.
    """
    if (here := newest_here()) and not _is_outdated(here):
        return here
    try:
        return resolve(releases.newest().version, downloads)
    except TriageError as error:
        if not here or isinstance(error, OutOfTimeError):
            raise
        return here


def newest_here() -> Toolchain | None:
    """The newest of the installed wheels and the published releases in the cache."""
    own = []
    with suppress(TriageError):
        own = [installed()]
    if own and not _is_outdated(own[0]):
        return own[0]
    published = sorted(filter(releases.by_version, cache.versions()), key=releases.age_key)
    cached = next(filter(None, map(cache.lookup, reversed(published))), None)
    here = [*own, *filter(None, [cached])]
    return max(here, key=lambda each: releases.age_key(each.version), default=None)


def _is_outdated(toolchain: Toolchain) -> bool:
    built_as = Version(releases.newest().rc)
    return toolchain.is_release and releases.age_key(toolchain.version) < (True, built_as)


def for_typed(tool_as_typed: str) -> Toolchain:
    """The toolchain that the user's shell would run this tool from, else our own wheels."""
    name = tool_at(tool_as_typed)
    is_bare = Path(tool_as_typed).name == tool_as_typed
    if is_bare and not which(name) and installed().launcher(name):
        return installed()
    executable = native_executable(tool_as_typed)
    toolchain = around(executable)
    if toolchain.launcher(name) != [str(executable)]:
        toolchain = replace(toolchain, typed=((name, executable),))
    return toolchain


def resolve(name: str, downloads: Downloads = DEFAULT_DOWNLOADS) -> Toolchain:
    """A release (fetched if need be), a build, install or environment folder, or a tool."""
    if version := pip_version(name):
        return _on_disk(version) or fetch(version, downloads)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises for an unknown user)
    if name and path.is_dir():
        if toolchain := in_folder(path.resolve()):
            return toolchain
        raise TriageError(
            f"{name} has no iree-compile.",
            "Name a build folder (with tools/), an install folder (with bin/) or a virtual "
            "environment.",
        )
    if path.is_file() or which(name):
        return for_typed(str(path.absolute()) if path.is_file() else name)
    raise TriageError(
        f"The toolchain {name!r} is neither a release nor a path that exists.",
        "Name a release such as 3.9.0 (see `iree-triage toolchain list --all`) or a build folder.",
    )


def is_cached(version: str) -> bool:
    """Whether `resolve` has this release without downloading it."""
    known = pip_version(version)
    return known is not None and _on_disk(known) is not None


def pip_version(name: str) -> str | None:
    """`3.9.0` for `v3.9`, or for the rc string that 3.9.0 prints. None if it is no version."""
    if release := releases.by_version(name):
        return release.version
    version = releases.parse_version(name)
    if version and not releases.is_dated(version) and str(version).count(".") == 1:
        return f"{version}.0" if version.pre is None else str(version)
    return str(version) if version else None


def _on_disk(version: str) -> Toolchain | None:
    with suppress(TriageError):
        if installed().version == version:
            return installed()
    return cache.lookup(version)
