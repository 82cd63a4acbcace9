"""Which release printed a stack dump, told from its addresses and the wheels of any platform."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.version import Version

from triage.core.outcome import Frame
from triage.projects.cache import Installer
from triage.projects.iree import releases
from triage.projects.iree.releases import all_releases
from triage.projects.iree.toolchain import COMPILER_FOLDER, COMPILER_PROJECTS
from triage.projects.releases import Downloads, Release
from triage.system import files, process
from triage.system.binary.addresses import PAGE, is_arm_call_by_register, load_indexes
from triage.system.errors import TriageError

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
            project = COMPILER_PROJECTS[releases.is_dated(Version(version))]
            if site := pip.install(project, Version(version), platform.tags):
                _keep(site / COMPILER_FOLDER, platform, folder)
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


def landmark_of(library: Path) -> int | None:
    """An offset near the second frame of this Arm library's dumps, found without running it.

    It is where `RunSignalHandlers` resumes after its first callback. Without symbols it is the
    last export, after which macOS names all the code behind it.
    """
    for index in (each for each in load_indexes(library) if each.image.machine == "aarch64"):
        for handler in (each for each in index.handlers if "RunSignalHandlers" in each.mangled):
            for at in range(handler.start, handler.start + handler.size, 4):
                if is_arm_call_by_register(int.from_bytes(index.code_at(at, 4), "little")):
                    return at + 4
        if library.suffix == ".dylib" and (export := index.last_named()):
            return export.start
    return None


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
