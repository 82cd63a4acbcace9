"""Stack frames, as LLVM, the sanitizers, gdb, lldb, absl and glibc print them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from triage.core.failure.stacks import pass_of
from triage.core.outcome import Frame
from triage.system.binary.demangle import demangle

LONGEST_LINE = 20_000
_LARGEST_FUNCTION = 1 << 17
_LINES_WITHIN_A_STACK = 2

_HEX = r"0x[0-9A-Fa-f]{1,16}\b"
_INDEX, _ADDRESS = r"(?P<index>\d{1,6})", rf"(?P<address>{_HEX})"
# The groups are named after the fields of a frame. `rest` has a function, a module or a line.
_FORMATS = (
    # LLVM without a symbolizer, and macOS.
    rf"{_INDEX} +(?:\(error\)|(?P<module>\S+)) +{_ADDRESS} ?(?P<rest>.*)",
    # LLVM with a symbolizer, the sanitizers and gdb. "#123 fixed this" has no address or line.
    rf"#{_INDEX} +(?P<signal><signal handler called>)$",
    rf"#{_INDEX} +(?:{_ADDRESS} *|(?=.*\()(?=.*[^\s:]:[1-9]\d*$))(?:in )?(?P<rest>.*)",
    # lldb.
    rf"(?:\* )?frame #{_INDEX}: (?:{_ADDRESS} ?)?(?:(?P<module>[^`\s]+)`)?"
    r"(?P<rest>.*?)(?: \[inlined\])?(?: \[opt\])?$",
    # LLVM on Windows.
    rf"{_ADDRESS}(?: \((?:{_HEX} ?){{4}}\))?,? (?P<module>[^(]*(?:\(x86\)[^(]*)?)\({_HEX}\)"
    rf" \+ (?P<offset>{_HEX}) byte\(s\)(?:, (?P<function>.*)\(\) \+ (?P<function_offset>{_HEX})"
    r" byte\(s\)(?:, (?P<file>.*), line (?P<line>\d{1,9}))?)?",
    # absl.
    rf"(?:PC: )?@ +{_ADDRESS} +(?:(?:\d+|\(unknown\)) +(?=\S))?(?P<rest>.*)",
    # glibc's `backtrace_symbols`. The first is of an executable that is not position-independent.
    r"(?P<module>[^\s(\[]+)(?:\(\) ?)?\[(?P<address>0x[0-9a-f]{6,16})\]$",
    rf"(?P<module>[^\s(]+)\((?:(?P<function>\w+)\+(?P<function_offset>{_HEX})"
    rf"|\+(?P<offset>{_HEX}))\) ?\[{_ADDRESS}\]",
)
_IN_HEX = ("address", "offset", "function_offset")
_FRAME_LINES = tuple(map(re.compile, _FORMATS))

_MODULE_AND_OFFSET = re.compile(rf"(?:^| )\(((?:[^()]|\(x86\))+)\+({_HEX})\)$")
_BUILD_ID = re.compile(r" \(BuildId: \w+\)$")
_SOURCE = re.compile(r"(?:^| )(?:at )?((?:[A-Za-z]:)?[^\s:]+):(\d{1,9})(?::\d+)?$")
_LIBRARY = re.compile(r" from (\S+)$")
_FUNCTION_OFFSET = re.compile(r" \+ (\d{1,12})$")
_GDB_ARGUMENTS = re.compile(r" \((?:\)$|\w+=|\.\.\.\)$)")
_UNNAMED = re.compile(r"\?*|\(unknown\)|<unknown>|\(<unknown module>\)|___lldb_unnamed_symbol.*")


def read_frames(text: str) -> tuple[Frame, ...]:
    """The first stack in `text`, innermost frame first."""
    stacks = read_stacks(text)
    # A debugger shows the top frame once before the backtrace.
    return next((stack for stack in stacks if len(stack) > 1), stacks[0] if stacks else ())


def read_stacks(text: str) -> list[tuple[Frame, ...]]:
    """Every stack in `text`, each with its innermost frame first."""
    lines = text.split("\n")
    stacks = []
    at = 0
    while at < len(lines):
        stack, end = read_stack(lines, at)
        stacks += [stack] if stack else []
        at = max(end, at + 1)
    return stacks


def read_stack(lines: Sequence[str], start: int) -> tuple[tuple[Frame, ...], int]:
    """The stack that begins at line `start`, if one does, and the line after its last frame."""
    frames: list[Frame] = []
    end = start
    for at in range(start, len(lines)):
        frame = read_frame(lines[at], position=len(frames))
        if frame is None:
            if not frames or at - end >= _LINES_WITHIN_A_STACK:
                break
        elif frames and frame.index <= frames[-1].index:
            break
        else:
            frames.append(frame)
            end = at + 1
    return _mark_nearest_exports(frames), end


def read_frame(line: str, position: int = 0) -> Frame | None:
    """The frame on this line, if any. `position` is its index in formats that print none."""
    line = line[:LONGEST_LINE].strip()
    if "0x" not in line and "#" not in line:
        return None
    if not (found := next(filter(None, (each.match(line) for each in _FRAME_LINES)), None)):
        return None
    parts = {name: text for name, text in found.groupdict().items() if text}
    frame = Frame(
        int(parts.get("index", position)),
        base_name(parts.get("module", "")) or None,
        "__restore_rt" if "signal" in parts else demangle(parts.get("function", "")) or None,
        file=parts.get("file"),
        line=int(parts.get("line", 0)) or None,
    )
    numbers: dict[str, Any] = {name: int(parts[name], 16) for name in _IN_HEX if name in parts}
    return _described(replace(frame, **numbers), parts.get("rest", ""))


def innermost_pass(frames: Iterable[Frame]) -> str | None:
    """The MLIR pass nearest the top of the stack, going by the names that are certain."""
    names = (pass_of(frame.function) for frame in frames if frame.function and not frame.doubtful)
    return next(filter(None, names), None)


def renumbered(frames: Iterable[Frame]) -> tuple[Frame, ...]:
    """The frames with indices from 0, after some were added or dropped."""
    return tuple(replace(frame, index=index) for index, frame in enumerate(frames))


def base_name(path: str) -> str:
    """The last part of a path from any operating system."""
    return path.replace("\\", "/").rpartition("/")[2]


def _described(frame: Frame, text: str) -> Frame:
    """Adds what follows the address: a function, then its module or its source line."""
    text = _BUILD_ID.sub("", text.strip())
    if found := _MODULE_AND_OFFSET.search(text):
        frame = replace(frame, module=base_name(found[1]), offset=int(found[2], 16))
    elif found := _LIBRARY.search(text):
        frame = replace(frame, module=base_name(found[1]))
    elif found := _SOURCE.search(text):
        frame = replace(frame, file=found[1], line=int(found[2]) or None)
    text = text[: found.start()] if found else text
    if found := _FUNCTION_OFFSET.search(text):
        frame, text = replace(frame, function_offset=int(found[1])), text[: found.start()]
    text = _GDB_ARGUMENTS.split(text, maxsplit=1)[0].strip()
    return frame if _UNNAMED.fullmatch(text) else replace(frame, function=demangle(text))


def _mark_nearest_exports(frames: Sequence[Frame]) -> tuple[Frame, ...]:
    """Without a symbol table, macOS and Windows name the closest exported function.

    One impossible name shows that a module has no table, which puts all its names in doubt.
    """
    first_seen: dict[tuple[str | None, str], int] = {}
    stripped = set()
    for frame in frames:
        if not frame.function or not frame.module or frame.file:
            continue
        # Overloads and template instances share a name, but not one without parameters.
        exported_c = frame.function.isidentifier() and frame.module.lower().endswith(".dll")
        place = frame.offset if exported_c and frame.offset else 0
        spread = abs(place - first_seen.setdefault((frame.module, frame.function), place))
        if max(spread, frame.function_offset or 0) > _LARGEST_FUNCTION or (
            exported_c and frame.index == 0 and frame.function.startswith(("ireeCompiler", "mlir"))
        ):
            stripped.add(frame.module)
    return tuple(
        replace(frame, doubtful=True) if frame.function and frame.module in stripped else frame
        for frame in frames
    )
