"""An MLIR error with its notes and the source lines that they echo."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from triage.core.failure.formats import Reading, excerpt, refusal
from triage.core.outcome import Failure, Kind, Location, Stage

_SEVERITY = re.compile(r"(?:^|: )(error|note|warning|remark): ")
_FILE_PLACE = re.compile(r"(.*?):(\d{1,9})(?::(\d{1,9}))?")
_QUOTED_PLACE = re.compile(r'"([^"]*)":(\d{1,9}):(\d{1,9})')
# The Python bindings and the C API put the severity first.
_BINDINGS_PLACE = re.compile(r'("[^"]*"(?::\d+:\d+|\(.*?\))?|unknown|(?:callsite|fused)\W.*?): ')
# A location with no file in it, such as the name of an ONNX node, comes before the message.
_NAMED_PLACE = re.compile(r'loc\((?:"[^"]*"|[^"]){1,2000}?\): ')
_LOOKS_LIKE_MLIR = re.compile(r"'\w+\.[\w.]+' op |failed to legalize ")
_CARET = re.compile(r"\s*[~ ]*\^[~ ]*$")
_OPERATION = "see current operation:"
_CALLER = "called from"


class _Line(NamedTuple):
    severity: str
    message: str
    locations: tuple[Location, ...]


def read(lines: Sequence[str], at: int) -> Reading | None:
    """Reads the MLIR error that starts at line `at`, with its notes."""
    error = _parse(lines[at]) or _in_a_sentence(lines[at])
    if error is None or error.severity != "error":
        return None
    locations, operation = list(error.locations), None
    end = _past_echo(lines, at + 1)
    quoted = list(lines[at:end])
    while end < len(lines) and (note := _parse(lines[end])) and note.severity == "note":
        if note.message.startswith(_CALLER):
            locations += note.locations
        elif note.message.startswith(_OPERATION):
            below = "".join(lines[end + 1 : end + 2])
            operation = operation or (note.message.removeprefix(_OPERATION) or below).strip()
            quoted += [lines[end]] if note.message != _OPERATION else []
        else:
            quoted.append(lines[end])
        end = _past_echo(lines, end + 1)
    cause = refusal.cause_of(error.message)
    failure = Failure(
        Stage.COMPILE,
        Kind.NOT_STARTED if cause else Kind.DIAGNOSTIC,
        error.message,
        cause,
        locations=tuple(dict.fromkeys(locations)),
        operation=operation or None,
        excerpt=excerpt(quoted),
    )
    return Reading(failure, end)


def _parse(line: str) -> _Line | None:
    if not (found := _SEVERITY.search(line := line.lstrip())):
        return None
    is_path = line.startswith("/") and _FILE_PLACE.fullmatch(line[: found.start()])
    # Quoted in a sentence; if left open, it was cut short.
    if "`" in line[: found.start()] and not is_path:
        quoted, closed, _ = line[line.rindex("`", 0, found.start()) + 1 :].partition("`")
        return _parse(quoted) if closed else None
    place, message = line[: found.start()], line[found.end() :].strip()
    if named := _NAMED_PLACE.match(message):
        names = (Location(name) for name in re.findall(r'"([^"]*)"', named[0]))
        return _Line(found[1], message[named.end() :], _quoted_locations(named[0]) or tuple(names))
    if not place and (moved := _BINDINGS_PLACE.match(message)):
        return _Line(found[1], message[moved.end() :], _quoted_locations(moved[1]))
    if place.startswith("loc("):
        return _Line(found[1], message, _quoted_locations(place))
    if place.startswith(("%", "//", '"')):  # A line of IR that only mentions an error.
        return None
    if file := _FILE_PLACE.fullmatch(place):
        location = Location(file[1].rpartition(": ")[2], int(file[2]), int(file[3] or 0))
        return _Line(found[1], message, (location,) if location.line else ())
    if not place and (_LOOKS_LIKE_MLIR.match(message) or message.startswith(_OPERATION)):
        return _Line(found[1], message, ())
    return None


def _in_a_sentence(line: str) -> _Line | None:
    before, _, message = line.rpartition(" error: ")
    is_prose = before[:1].isalpha() and "`" not in before
    return _parse(f"error: {message}") if is_prose else None


def _quoted_locations(place: str) -> tuple[Location, ...]:
    found = _QUOTED_PLACE.findall(place)
    return tuple(Location(file, int(line), int(column)) for file, line, column in found)


def _past_echo(lines: Sequence[str], at: int) -> int:
    return at + 2 if at + 1 < len(lines) and _CARET.match(lines[at + 1].strip()) else at
