"""Names the frames of a stack from the binaries that it came from.

A dump has only randomized addresses. But a file is loaded at the start of a page, and some frames
are known to be in certain functions; that leaves a few load addresses, and under the right one
every frame is just after a call.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from triage.core.failure.stacks import short_name
from triage.core.outcome import Frame
from triage.system.binary.addresses import PAGE, AddressIndex, load_indexes
from triage.system.binary.demangle import demangle
from triage.system.binary.image import Function
from triage.system.binary.source_lines import Place, inlined_calls, source_line

# A sanitizer's `backtrace` can come before LLVM's handler.
HANDLER_FRAMES = 4
_ENTRY_CODE_SIZE = 64
_SUFFIX = re.compile(r"\.so.*|[.\d]*(?=\.dylib$)")
# One address in twenty follows a call, and a large library has 50,000 pages.
_CALLS_TO_RULE_OUT_CHANCE = 6


def name_frames(frames: tuple[Frame, ...], binaries: Sequence[Path]) -> tuple[Frame, ...]:
    """`frames`, with names for those in one of `binaries`. A file that does not fit names none."""
    for module in dict.fromkeys(frame.module for frame in frames if frame.module):
        for binary in binaries:
            if is_module(binary, module) and (named := name_module(frames, module, binary)):
                frames = named
                break
    return frames


def is_module(binary: Path, module: str) -> bool:
    """Whether a dump would call `binary` by this name, its version suffix aside."""
    names = {_SUFFIX.sub("", path.name).lower() for path in (binary, binary.resolve())}
    return _SUFFIX.sub("", module).lower() in names


def name_module(
    frames: tuple[Frame, ...], module: str, binary: Path, *, thorough: bool = False
) -> tuple[Frame, ...] | None:
    """`frames` with those of `module` named, or None unless they fit `binary` in just one way.

    `thorough` tries every load address if the dump gives no hint, and adds the inlined calls.
    Both can take seconds.
    """
    own = [f for f in frames if f.module == module and f.address is not None and not f.inlined]
    for index in load_indexes(binary) if own else ():
        for bases in _load_addresses(own, index, thorough):
            fitting = [base for base in bases if _fits(own, index, base)]
            if len(fitting) == 1:
                named = {f: _named(f, index, fitting[0], thorough=thorough) for f in own}
                kept = (f for f in frames if not (f.inlined and f.module == module))
                return tuple(each for frame in kept for each in named.get(frame, [frame]))
    return None


def is_conclusive(frames: list[Frame]) -> bool:
    """Whether these frames of one module are too many to fit the wrong binary by chance."""
    return len({frame.address for frame in _callers(frames)}) >= _CALLS_TO_RULE_OUT_CHANCE


def _load_addresses(frames: list[Frame], index: AddressIndex, thorough: bool) -> Iterator[set[int]]:
    """Sets of candidates, from the cheapest and surest evidence down."""
    if not index.image.is_relocatable:
        yield {0}
        return
    yield {(frame.address or 0) - frame.offset for frame in frames if frame.offset is not None}
    top = [frame.address or 0 for frame in frames if frame.index < HANDLER_FRAMES]
    yield {base for at in top for h in index.handlers for base in _bases(at, h.start, h.size)}
    # The distance from the nearest export is exact too.
    if named := next((f for f in frames if f.function and f.function_offset is not None), None):
        start = (named.address or 0) - (named.function_offset or 0)
        functions = index.functions_at_page_offset(start % PAGE)
        yield {start - each.start for each in functions if _same_name(each.mangled, named)}
    if index.image.entry:
        yield set(_bases(frames[-1].address or 0, index.image.entry, _ENTRY_CODE_SIZE))
    if thorough and is_conclusive(frames):  # For a dump that lacks its first frames.
        address = _callers(frames)[-1].address or 0
        yield {address - found for found in index.return_addresses_at_page_offset(address % PAGE)}


def _bases(address: int, start: int, size: int) -> range:
    """The load addresses that put `address` in the code at `start`."""
    highest = (address - start) // PAGE * PAGE
    return range(highest, max(address - start - size, 0) - 1, -PAGE)


def _fits(frames: list[Frame], index: AddressIndex, base: int) -> bool:
    if not all(index.is_code((frame.address or 0) - base) for frame in frames):
        return False
    named = [frame for frame in frames if _has_exact_name(frame)]
    return all(_agrees(frame, index, base) for frame in named) and (
        # Sanitizers print the last byte of the call instead of the first one after it.
        _are_return_addresses(frames, index, base) or _are_return_addresses(frames, index, base - 1)
    )


def _are_return_addresses(frames: list[Frame], index: AddressIndex, base: int) -> bool:
    """Whether the frames are return addresses: at least one, and all that have to be."""
    offsets = {frame.index: (frame.address or 0) - base for frame in frames}
    misfits = {at for at, offset in offsets.items() if _follows_call(index, offset) is False}
    trampolines = {at for at in misfits if index.is_signal_return(offsets[at])}
    return len(misfits) < len(offsets) and not any(
        frame.index in misfits and not {frame.index, frame.index - 1} & trampolines
        for frame in _callers(frames)
    )


def _callers(frames: list[Frame]) -> list[Frame]:
    """Those that a signal cannot have interrupted, since they called into their own module."""
    pairs = pairwise(frames)
    return [up for down, up in pairs if down.index == up.index - 1 and down.address != up.address]


def _has_exact_name(frame: Frame) -> bool:
    return bool(frame.function) and frame.function_offset is not None and not frame.doubtful


def _agrees(frame: Frame, index: AddressIndex, base: int) -> bool:
    start = (frame.address or 0) - (frame.function_offset or 0) - base
    function = index.function_at(start)
    return function is None or function.start == start


def _same_name(mangled: str, frame: Frame) -> bool:
    wanted = short_name(frame.function or "")
    last_word = wanted.rpartition("::")[2].lstrip("~")
    if last_word.isidentifier() and last_word not in mangled:
        return False
    return short_name(demangle(mangled)) == wanted


def _named(frame: Frame, index: AddressIndex, base: int, *, thorough: bool) -> list[Frame]:
    """The frame with all that the binary knows of it, after any that are inlined into it."""
    offset = (frame.address or 0) - base
    # A call that never returns can be the last instruction of its function.
    inside = offset - 1 if _follows_call(index, offset) else offset
    function, place = _describe(index, inside)
    # A symbolizer that gave the dump its lines has given it the inlined calls too.
    calls = inlined_calls(index, inside) if thorough and not frame.line else []
    file, line = place if place and not frame.line else (frame.file, frame.line)
    frame = replace(frame, offset=offset, file=file, line=line)
    frames = []
    for name, (file, line) in calls:
        inlined = replace(frame, function=demangle(name), function_offset=None, doubtful=False)
        frames.append(replace(inlined, inlined=True))
        frame = replace(frame, file=file, line=line)
    keeps_name = frame.function and frame.file and not place
    return [*frames, frame if function is None or keeps_name else _within(frame, function)]


def _within(frame: Frame, function: Function) -> Frame:
    # Where the linker merged identical functions, the dump's choice of name is as good as ours.
    said_start = (frame.offset or 0) - (frame.function_offset or 0)
    if _has_exact_name(frame) and said_start == function.start:
        return frame
    if not function.mangled:
        return replace(frame, function_start=function.start, doubtful=bool(frame.function))
    return replace(frame, function=demangle(function.mangled), function_offset=None, doubtful=False)


_follows_call = lru_cache(maxsize=1 << 14)(AddressIndex.follows_call)


@lru_cache(maxsize=1 << 14)
def _describe(index: AddressIndex, address: int) -> tuple[Function | None, Place | None]:
    return index.function_at(address), source_line(index, address)
