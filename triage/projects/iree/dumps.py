"""Which release printed a stack dump, told from its addresses and the wheels of any platform."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.version import Version

from triage.core.outcome import Frame
from triage.projects import cache
from triage.projects.iree import releases
from triage.projects.iree.releases import all_releases
from triage.projects.iree.toolchain import COMPILER_FOLDER, COMPILER_PROJECTS
from triage.projects.releases import Downloads, Release
from triage.system.binary.addresses import PAGE
from triage.system.errors import TriageError

_PROGRAMS = ("iree-compile", "iree-opt")


@dataclass(frozen=True)
class Platform:
    """What a wheel is built for. `host` matches `host_description()` there."""

    name: str
    host: str
    library: str
    tags: tuple[str, ...]

    def has_code(self, path: Path) -> bool:
        """Whether the file is the compiler's library, or a program that can print a dump."""
        return path.stem in _PROGRAMS or re.match(self.library, path.name) is not None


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
    label, is_dated = f"IREE {version} for {platform.name}", releases.is_dated(Version(version))

    def unpack(pip: cache.Installer) -> Path:
        site = pip.install(COMPILER_PROJECTS[is_dated], Version(version), platform.tags)
        if not site and (pip.unreachable or downloads.offline):
            raise pip.unreachable or TriageError(
                f"{label} is not in the cache, and --offline forbids downloading it.",
                "Leave --offline out, or give --find-links a folder with that wheel.",
            )
        (kept := pip.folder / "binaries").mkdir()
        for path in filter(platform.has_code, (site / COMPILER_FOLDER).glob("*") if site else ()):
            path.rename(kept / path.name)
        return kept

    folder = cache.fetch(f"{platform.name}-{version}", label, downloads, unpack)
    return sorted(filter(platform.has_code, folder.iterdir()))


_MACOS_PAGE = 16384
# The second callback prints the stack. Its call is this near the first, if the loop is unrolled.
_TO_THE_SECOND_CALLBACK = 80


def is_compiler_library(module: str | None) -> bool:
    """Whether it is the library of a Linux build, under any name that it has had."""
    return module is not None and module.startswith("libIREECompiler") and ".so" in module


def releases_matching(frames: Sequence[Frame]) -> list[Release]:
    """Those whose crash handler would print these first frames, newest first.

    Loading keeps the distances between addresses and their places in a page. Two releases can
    agree in these, so confirm a match against the library before using its names.
    """
    return [release for release in reversed(all_releases()) if _matches(release, frames)]


def arm_releases_matching(frames: Sequence[Frame]) -> list[tuple[Release, Platform]]:
    """The wheels for Arm that have their landmark where these first frames are, newest first.

    That can be chance, so confirm a match against the library.
    """
    if not (frame := next((each for each in frames if each.index == 1), None)):
        return []
    address = (frame.address or 0) - ((frame.function_offset or 0) if frame.doubtful else 0)
    reach = 0 if frame.doubtful else _TO_THE_SECOND_CALLBACK
    platforms = platforms_of([frame.module or ""])
    return [
        (release, platform)
        for release in reversed(all_releases())
        for platform, landmark, page in (
            (ARM_LINUX, release.arm_linux_landmark, PAGE),
            (MACOS, release.macos_landmark, _MACOS_PAGE),
        )
        if platform in platforms and landmark and (address - landmark) % page <= reach
    ]


def anchored(release: Release, frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """`frames`, with the offsets that the handler's have if this release printed them."""
    return tuple(
        replace(frame, offset=release.dump_offsets[frame.index])
        if _is_in_handler(release, frame)
        else frame
        for frame in frames
    )


def _is_in_handler(release: Release, frame: Frame) -> bool:
    in_library = frame.module is None or is_compiler_library(frame.module)
    return in_library and frame.index < len(release.dump_offsets)


def _matches(release: Release, frames: Sequence[Frame]) -> bool:
    pairs = [(f, release.dump_offsets[f.index]) for f in frames if _is_in_handler(release, f)]
    if any(frame.offset not in (None, offset) for frame, offset in pairs):
        return False
    bases = [frame.address - offset for frame, offset in pairs if frame.address is not None]
    return len(bases) > 1 and len(set(bases)) == 1 and bases[0] % PAGE == 0
