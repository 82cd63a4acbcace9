"""A Python traceback, or only its last line."""

import re
from collections.abc import Sequence
from dataclasses import replace

from triage.core.failure import signals
from triage.core.failure.formats import Reading, excerpt, loader, status, tvm
from triage.core.failure.frames import renumbered
from triage.core.outcome import Cause, Failure, Frame, Kind, Stage

_HEADER = "Traceback (most recent call last):"
_FRAME = re.compile(r'\s*+File "([^"]*)", line (\d{1,9})(?:, in (.*))?$')
_EXCEPTION = re.compile(r"\s*+(?:[\w<>]++\.)*+([A-Za-z_]\w*)(?::(?: (.*))?)?$")
_TYPE_NAME = re.compile(r"\w(?:Error|Exception)$|^Exception$")
_CHAIN = re.compile(r"\s*+(?:The above exception was the (direct) cause|During handling of the)")
_MISSING_MODULE = re.compile(r"No module named '?([\w.]+)")
_EXIT_STATUS = re.compile(r"\s*+Error code: (-?\d{1,10})$")
_OUT_OF_MEMORY = re.compile(r"\w*MemoryError\b|\w+: (?:std::)?bad_alloc")
_SOURCE_LINES = 12


def read(lines: Sequence[str], at: int) -> Reading | None:
    """Reads the traceback that starts at line `at`; of a chain, the one that explains most."""
    reading = _traceback(lines, at)
    while reading and (link := _chained(lines, reading.end)):
        following = _traceback(lines, link[0])
        if following is None:
            break
        # "Cannot load the bindings" says less than the loader's error that it was raised from.
        first, second = reading.failure, following.failure
        explains = first.kind is not Kind.EXCEPTION and (link[1] or second.kind is Kind.IMPORT)
        reading = Reading(first if explains else second, following.end)
    return reading


def _chained(lines: Sequence[str], at: int) -> tuple[int, bool] | None:
    """Where the next traceback of a chain starts, and whether it was raised `from` this one."""
    for here in range(at, min(at + 3, len(lines))):
        if link := _CHAIN.match(lines[here]):
            starts = range(here + 1, min(here + 4, len(lines)))
            return next(((n, bool(link[1])) for n in starts if _HEADER in lines[n]), None)
    return None


def _traceback(lines: Sequence[str], at: int) -> Reading | None:
    if found := _EXCEPTION.match(lines[at]):
        alone = _TYPE_NAME.search(found[1]) and (found[2] or "").strip()
        return _exception(lines, at, found, []) if alone else None
    if not (lines[at].rstrip().endswith(_HEADER) or _FRAME.match(lines[at])):
        return None
    frames: list[Frame] = []
    last_frame, indent = at, -1
    for here in range(at, len(lines)):
        line = lines[here].rstrip()
        if found := _FRAME.match(line):
            frames.append(Frame(0, function=found[3], file=found[1], line=int(found[2])))
            last_frame, indent = here, _indent(line)
        elif here - last_frame > _SOURCE_LINES:
            break
        elif (found := _EXCEPTION.match(line)) and (
            _indent(line) < indent or (_TYPE_NAME.search(found[1]) and found[2])
        ):
            return _exception(lines, here, found, frames)
    if not frames:
        return None
    cut_short = Failure(Stage.SCRIPT, Kind.EXCEPTION, frames=renumbered(reversed(frames)))
    return Reading(cut_short, last_frame + 1)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _exception(lines: Sequence[str], at: int, found: re.Match[str], frames: list[Frame]) -> Reading:
    name, text = found[1], (found[2] or "").strip()
    if text == _HEADER:
        reading = tvm.read_native_traceback(lines, at + 1, name)
    else:
        plain = Reading(_failure(name, text, lines[at : at + 2]), at + 1)
        reading = status.read(lines, at) or plain
    stack = renumbered([*reading.failure.frames, *reversed(frames)])
    return Reading(replace(reading.failure, frames=stack), reading.end)


def _failure(name: str, text: str, lines: Sequence[str]) -> Failure:
    message = f"{name}: {text}" if text else name
    symbols, quoted = tvm.missing_functions(text), excerpt(lines[:1])
    failure = Failure(Stage.SCRIPT, Kind.EXCEPTION, message, symbols=symbols, excerpt=quoted)
    if exit_status := _EXIT_STATUS.match(lines[-1]):
        return replace(failure, signal=signals.from_status(int(exit_status[1])))
    if name in ("ModuleNotFoundError", "ImportError") and (gone := _MISSING_MODULE.match(text)):
        missing = replace(failure, kind=Kind.NOT_STARTED, cause=Cause.MISSING_PACKAGE)
        return replace(missing, symbols=(gone[1],))
    if _OUT_OF_MEMORY.match(message):
        return replace(failure, kind=Kind.OUT_OF_MEMORY)
    fallback = replace(failure, kind=Kind.IMPORT) if name == "ImportError" else failure
    return loader.as_load_failure(failure) or fallback
