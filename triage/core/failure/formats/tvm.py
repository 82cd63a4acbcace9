"""The C++ half of TVM's errors: its numbered stack, its checks and its parser's diagnostics."""

import re
from collections.abc import Sequence

from triage.core.failure.formats import Reading, excerpt, unique
from triage.core.failure.stacks import readable
from triage.core.outcome import Failure, Frame, Kind, Location, Stage
from triage.system.binary.demangle import demangle

_NUMBERED = re.compile(r"\s++\d{1,4}: (\S.*)")
_BACKTRACE = re.compile(r"\s*+\[bt\] \(\d+\) ([^\s(]+)\((.*)\+0x\w+\)")
_BETWEEN_FRAMES = re.compile(
    r'\s*+(?:$|at \S+:\d+|File "[^"]*", line \d+$|\[bt\] |Stack trace:|-{20,}$'
    r"|An error occurred during the execution of TVM|For more information, please see)"
)
_RUN_TOGETHER = re.compile(r" \d{1,3}: (?=[\w(])")
_AT_SOURCE = re.compile(r" at (\S+):(\d{1,9})$")
_ERROR = re.compile(r"\s*+(?:\w+\.)*+(\w*Error):(.*)")
_CHECK = re.compile(
    r"(?:\b(\w{0,40}Error): (?:\[[\d:]+\] \S+ )?)?((?:InternalError )?Check failed: .*)"
)
_MISSING_FUNCTION = re.compile(
    r"Cannot find (?:PackedFunc|ffi::Function|(?:global )?function) ['\"`]?([\w.]*\w)"
    r"|Module has no function '([^']+)'"
)
_PARSER_ERROR = re.compile(r"(?:\S+: )?error: (.+)")
_PARSER_PLACE = re.compile(r"\s*+--> (.+):(\d{1,9}):(\d{1,9})")


def read(lines: Sequence[str], at: int) -> Reading | None:
    """Reads a parser error or a failed check at line `at`, outside any Python traceback."""
    place = _PARSER_PLACE.match(lines[at + 1]) if at + 1 < len(lines) else None
    if place and (error := _PARSER_ERROR.match(lines[at])):
        where = (Location(place[1], int(place[2]), int(place[3])),)
        quoted = excerpt(lines[at : at + 5])
        failure = Failure(Stage.SCRIPT, Kind.DIAGNOSTIC, error[1], locations=where, excerpt=quoted)
        return Reading(failure, at + 2)
    if not (check := _CHECK.search(lines[at])) or not (check[1] or " is false" in check[2]):
        return None
    # Pasting outside a code block joins the lines of the stack.
    before = lines[at][: check.start()].partition(' File "')[0]
    functions = _RUN_TOGETHER.split(before)[1:]
    return Reading(_failure(f"{check[1] or 'InternalError'}: {check[2]}", functions), at + 1)


def read_native_traceback(lines: Sequence[str], at: int, error_type: str) -> Reading:
    """Reads the C++ traceback that old releases put inside an exception's text."""
    functions: list[str] = []
    for end in range(at, len(lines)):
        line = lines[end]
        if found := _NUMBERED.match(line):
            functions.append(found[1])
        elif found := _BACKTRACE.match(line):
            functions.append(found[2])
        elif functions and _AT_SOURCE.search(line):
            functions[-1] += f" {line.strip()}"
        elif (error := _ERROR.match(line)) and not error[2].strip():
            error_type = error[1]
        elif not _BETWEEN_FRAMES.match(line):
            error_type, text = error.groups() if error else (error_type, line)
            return Reading(_failure(f"{error_type}: {text.strip()}", functions), end + 1)
    return Reading(_failure(error_type, functions), len(lines))


def missing_functions(message: str) -> tuple[str, ...]:
    """The functions that a TVM error says it cannot find."""
    return unique(name for found in _MISSING_FUNCTION.findall(message) for name in found)


def _failure(message: str, outermost_first: Sequence[str]) -> Failure:
    return Failure(
        Stage.SCRIPT,
        Kind.EXCEPTION,
        message.strip(),
        frames=tuple(_frame(*numbered) for numbered in enumerate(reversed(outermost_first))),
        symbols=missing_functions(message),
        excerpt=excerpt([message]),
    )


def _frame(index: int, text: str) -> Frame:
    source = _AT_SOURCE.search(text)
    function = readable(demangle(_AT_SOURCE.sub("", text).strip()))
    file, line = (source[1], int(source[2])) if source else (None, None)
    return Frame(index, function=function, file=file, line=line)
