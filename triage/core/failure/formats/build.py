"""Errors of a C++ build: GCC, Clang, MSVC, TableGen and CMake."""

import re
from collections.abc import Sequence

from triage.core.failure.formats import Reading, excerpt, unique
from triage.core.outcome import Failure, Kind, Location, Stage

_SOURCE = r"(?P<file>\S.{0,999}?\.(?:[ch](?:c|h|pp|xx)?|inc|inl|tcc|def|td|cuh?|mm?))"
# GCC and Clang write `file:1:2:`, and MSVC writes `file(1,2):`.
_ERROR = re.compile(
    rf"\s*+(?:\d+>)?{_SOURCE}[:(](?P<line>\d{{1,9}})(?:[:,](?P<column>\d{{1,9}}))?"
    r"(?:: (?:fatal )?error:|\) ?: (?:fatal )?error:?) (?P<message>.+)"
)
_CMAKE = re.compile(r"\s*+CMake Error(?: at (?P<file>\S+):(?P<line>\d{1,9}) \(\w+\))?:(.*)")
_SAME_BUILD = re.compile(
    r"\s*+(?:$|\d* *\| |[~^]+[~^ ]*$|In file included |from \S+:\d|\.\.\.$|\d+ errors? generated"
    r"|\S+: (?:note|warning): |\S+: (?:In|At) |\S+:\d+:\d+:  +required |g?make(?:\[\d+\])?: )"
)
_MISSING_HEADER = re.compile(
    r"^'([^']+)' file not found|^(\S+): No such file|Cannot open include file: '([^']+)'"
)


def read(lines: Sequence[str], at: int) -> Reading | None:
    """Reads the build error that starts at line `at`, with the errors that follow from it."""
    if found := _CMAKE.match(lines[at]):
        message = (found[3] or "".join(lines[at + 1 : at + 2])).strip()
        place = (Location(found["file"], int(found["line"]), 0),) if found["file"] else ()
        quoted = excerpt(lines[at : at + 2])
        failure = Failure(Stage.BUILD, Kind.BUILD, message, locations=place, excerpt=quoted)
        return Reading(failure, at + 1)
    if not (found := _ERROR.match(lines[at])):
        return None
    # The errors that come after the first are mostly its consequences.
    end = at + 1
    while end < len(lines) and (_ERROR.match(lines[end]) or _SAME_BUILD.match(lines[end])):
        end += 1
    header = _MISSING_HEADER.search(found["message"])
    failure = Failure(
        Stage.BUILD,
        Kind.BUILD,
        found["message"].strip(),
        locations=(Location(found["file"], int(found["line"]), int(found["column"] or 0)),),
        files=unique(header.groups() if header else ()),
        excerpt=excerpt(lines[at : min(end, at + 4)]),
    )
    return Reading(failure, end)
