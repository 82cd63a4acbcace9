"""Which release printed a stack dump, told from its addresses alone."""

from collections.abc import Sequence
from dataclasses import replace

from triage.binary.addresses import PAGE
from triage.failure.model import Frame
from triage.projects.iree.releases import Release, all_releases


def is_compiler_library(module: str | None) -> bool:
    """Whether it is the library of a Linux build, under any name that it has had."""
    return module is not None and module.startswith("libIREECompiler") and ".so" in module


def releases_matching(frames: Sequence[Frame]) -> list[Release]:
    """Those whose crash handler would print these first frames, newest first.

    Loading keeps the distances between addresses and their places in a page. Two releases can
    agree in these, so confirm a match against the library before using its names.
    """
    return [release for release in reversed(all_releases()) if _matches(release, frames)]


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
