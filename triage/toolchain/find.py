"""From what the user typed to a toolchain."""

import functools
import importlib.util
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

from triage.errors import TriageError
from triage.toolchain import layout
from triage.toolchain.downloads import DEFAULT_DOWNLOADS, Downloads
from triage.toolchain.model import Toolchain
from triage.toolchain.wrappers import native_executable

__all__ = ["Downloads", "for_typed", "installed", "native_executable", "resolve"]

_RELEASE = re.compile(r"(?:v|iree-|candidate-)?(\d+(?:\.\d+){1,2}(?:rc\d+)?)")


@functools.cache
def installed() -> Toolchain:
    """The wheels that iree-triage itself was installed with."""
    spec = importlib.util.find_spec("iree")
    sites = [Path(folder).parent for folder in (spec and spec.submodule_search_locations) or ()]
    toolchain = next(filter(None, map(layout.in_site, sites)), None)
    if toolchain is None:
        raise TriageError(
            "IREE's compiler is not installed in this Python environment.",
            "Run: pip install iree-base-compiler iree-base-runtime",
        )
    runtimes = filter(None, (toolchain.runtime_folder, *map(layout.runtime_in, sites)))
    return replace(toolchain, runtime_folder=next(runtimes, None))


def for_typed(tool_as_typed: str) -> Toolchain:
    """The toolchain that the user's shell would run this tool from, else our own wheels."""
    name = Path(tool_as_typed).name
    if name == tool_as_typed and not shutil.which(name) and installed().launcher(name):
        return installed()
    executable = native_executable(tool_as_typed)
    toolchain = layout.around(executable)
    if toolchain.launcher(name) != [str(executable)] or not name.startswith("iree"):
        toolchain = replace(toolchain, typed=((name, executable),))
    return toolchain


def resolve(name: str, downloads: Downloads = DEFAULT_DOWNLOADS) -> Toolchain:
    """A release (fetched if need be), a build, install or environment folder, or a tool."""
    if release := _RELEASE.fullmatch(name):
        return _release(release[1], downloads)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises for an unknown user)
    if name and path.is_dir():
        if toolchain := layout.in_folder(path.resolve()):
            return toolchain
        raise TriageError(
            f"{name} has no iree-compile.",
            "Name a build folder (with tools/), an install folder (with bin/) or a virtual "
            "environment.",
        )
    if path.is_file() or shutil.which(name):
        return for_typed(str(path.absolute()) if path.is_file() else name)
    raise TriageError(
        f"The toolchain {name!r} is neither a release nor a path that exists.",
        "Name a release such as 3.9.0 (see `iree-triage toolchain list --all`) or a build folder.",
    )


def _release(version: str, downloads: Downloads) -> Toolchain:
    if installed().version in (version, f"{version}.0"):
        return installed()
    raise TriageError(f"IREE {version} is not installed.", "Name the folder of a build.")
