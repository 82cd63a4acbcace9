"""The compiler's library in a release's wheel for any platform, to name its dumps."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from triage import files, process
from triage.errors import TriageError
from triage.projects.iree import layout, releases
from triage.toolchain.downloads import Downloads
from triage.toolchain.pip import Installer

_PROGRAMS = ("iree-compile", "iree-opt")


@dataclass(frozen=True)
class Platform:
    """What a wheel is built for. `host` matches `host_description()` there."""

    name: str
    host: str
    library: str
    tags: tuple[str, ...]


def _manylinux(machine: str) -> tuple[str, ...]:
    return tuple(f"manylinux_2_{minor}_{machine}" for minor in (28, 27, 17))


LINUX = Platform("linux-x86_64", "Linux x86_64", r"libIREECompiler\w*\.so", _manylinux("x86_64"))
ARM_LINUX = Platform("linux-aarch64", "Linux aarch64", LINUX.library, _manylinux("aarch64"))
# pip also takes a wheel for any earlier macOS, and a universal one.
MACOS = Platform("macos", "Darwin", r"libIREECompiler[\w.]*\.dylib", ("macosx_26_0_arm64",))
WINDOWS = Platform("windows", "Windows AMD64", r"(?i:IREECompiler\w*\.dll)", ("win_amd64",))
PLATFORMS = (LINUX, ARM_LINUX, MACOS, WINDOWS)


def platforms_of(modules: Sequence[str]) -> list[Platform]:
    """Those whose compiler library is among these modules of a dump."""
    return [each for each in PLATFORMS if any(re.match(each.library, name) for name in modules)]


def binaries_for(platform: Platform, version: str, downloads: Downloads) -> list[Path]:
    """The library and the programs of that wheel, which are fetched once. None if there is none."""
    folder = files.cache_folder("symbols") / f"{platform.name}-{version}"
    if not folder.exists():
        with process.scratch() as scratch:
            pip = Installer(downloads, scratch)
            project = layout.COMPILER_PROJECTS[releases.is_dated(Version(version))]
            if site := pip.install(project, Version(version), platform.tags):
                _keep(site / layout.COMPILER_FOLDER, platform, folder)
            elif pip.unreachable or downloads.offline:
                raise pip.unreachable or TriageError(
                    f"IREE {version} for {platform.name} is not in the cache, and --offline "
                    "forbids downloading it.",
                    "Leave --offline out, or give --find-links a folder with that wheel.",
                )
    return sorted(folder.glob("[!.]*"))


def _keep(unpacked: Path, platform: Platform, folder: Path) -> None:
    wanted = (
        p for p in unpacked.glob("*") if p.stem in _PROGRAMS or re.match(platform.library, p.name)
    )
    partial = folder.with_name(f".{folder.name}.{unpacked.parents[3].name}")
    try:
        partial.mkdir(parents=True)
        for path in wanted:
            shutil.move(path, partial / path.name)
        partial.rename(folder)
    except OSError as error:
        if not folder.exists():  # Else another run was quicker.
            cause = f"Cannot write to {folder.parent}: {error.strerror}."
            raise TriageError(cause, "Set IREE_TRIAGE_CACHE to another folder.") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
