"""Stack frames, as LLVM, the sanitizers, gdb, lldb, absl and glibc print them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from triage.core.failure.stacks import pass_of
from triage.core.outcome import Frame
from triage.system.binary.demangle import demangle

LONGEST_LINE = 20_000
_LARGEST_FUNCTION = 1 << 17
_LINES_WITHIN_A_STACK = 2

_HEX = r"0x[0-9A-Fa-f]{1,16}\b"
_NUMBERED = re.compile(rf"#(\d{{1,6}}) +(?:({_HEX}) *)?(?:in )?(.*)")
_COLUMNS = re.compile(rf"(\d{{1,6}}) +(\S+) +({_HEX}) ?(.*)")
_LLDB = re.compile(rf"(?:\* )?frame #(\d{{1,6}}): (?:({_HEX}) ?)?(?:([^`\s]+)`)?(.*)")
_WINDOWS = re.compile(rf"({_HEX}),? ([^(]*(?:\(x86\)[^(]*)?)\({_HEX}\) \+ ({_HEX}) byte\(s\)(.*)")
_WINDOWS_ARGUMENTS = re.compile(rf"^({_HEX}) \((?:{_HEX} ?){{4}}\)")
_WINDOWS_FUNCTION = re.compile(rf", (.*)\(\) \+ ({_HEX}) byte\(s\)(?:, (.*), line (\d{{1,9}}))?")
_ABSL = re.compile(rf"(?:PC: )?@ +({_HEX}) +(?:(?:\d+|\(unknown\)) +(?=\S))?(.*)")
_GLIBC = re.compile(rf"([^\s(]+)\((\w*)\+({_HEX})\) ?\[({_HEX})\]")
_GLIBC_FIXED = re.compile(r"([^\s(\[]+)(?:\(\) ?)?\[(0x[0-9a-f]{6,16})\]$")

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
    readers = (_columns, _numbered, _lldb, _windows, _absl, _glibc)
    return next((frame for read in readers if (frame := read(line, position))), None)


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


def _numbered(line: str, _: int) -> Frame | None:
    """LLVM with a symbolizer, the sanitizers and gdb."""
    if not (found := _NUMBERED.match(line)):
        return None
    index, address, rest = found.groups()
    if rest == "<signal handler called>":
        return Frame(int(index), function="__restore_rt")
    frame = _described(Frame(int(index), address=_number(address)), rest)
    # Without an address or a source line it is prose: "#123 fixed this".
    return frame if address or (frame.line and "(" in rest) else None


def _columns(line: str, _: int) -> Frame | None:
    """LLVM without a symbolizer, and macOS."""
    if not (found := _COLUMNS.match(line)):
        return None
    module = None if found[2] == "(error)" else base_name(found[2])
    return _described(Frame(int(found[1]), module, address=int(found[3], 16)), found[4])


def _lldb(line: str, _: int) -> Frame | None:
    if not (found := _LLDB.match(line)):
        return None
    rest = found[4].removesuffix(" [opt]").removesuffix(" [inlined]")
    return _described(Frame(int(found[1]), found[3], address=_number(found[2])), rest)


def _windows(line: str, position: int) -> Frame | None:
    if not (found := _WINDOWS.match(_WINDOWS_ARGUMENTS.sub(r"\1", line))):
        return None
    address, offset = int(found[1], 16), int(found[3], 16)
    frame = Frame(position, base_name(found[2]), address=address, offset=offset)
    if named := _WINDOWS_FUNCTION.match(found[4]):
        frame = replace(frame, function=named[1], function_offset=int(named[2], 16))
        return replace(frame, file=named[3], line=int(named[4])) if named[4] else frame
    return frame


def _absl(line: str, position: int) -> Frame | None:
    found = _ABSL.match(line)
    return _described(Frame(position, address=int(found[1], 16)), found[2]) if found else None


def _glibc(line: str, position: int) -> Frame | None:
    """`backtrace_symbols`, which older LLVM and many libraries print."""
    if fixed := _GLIBC_FIXED.match(line):  # An executable that is not position-independent.
        return Frame(position, base_name(fixed[1]), address=int(fixed[2], 16))
    if not (found := _GLIBC.match(line)):
        return None
    frame = Frame(position, base_name(found[1]), address=int(found[4], 16))
    if found[2]:
        return replace(frame, function=demangle(found[2]), function_offset=int(found[3], 16))
    return replace(frame, offset=int(found[3], 16))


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


def _number(text: str | None) -> int | None:
    return int(text, 16) if text else None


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
