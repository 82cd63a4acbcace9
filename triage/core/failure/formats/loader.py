"""A library that does not load, or that brings a second copy of LLVM with it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from triage.core.failure.formats import Reading, crash, excerpt, unique
from triage.core.outcome import Failure, Kind, Stage
from triage.system.binary.demangle import demangle

_FILE = r"(?<!\S)(?P<file>[^\s:]+)"
_LOADER_ERRORS = (
    r"does not define (?:module export|init) function \((?P<symbol>\w+)",
    _FILE + r": undefined symbol: (?P<symbol>[^\s,]+)",
    _FILE + r": version [`'](?P<symbol>[^']+)' not found(?: \(required by (?P<user>[^)]+))?",
    _FILE + r": (?:cannot open shared object file|invalid ELF header|wrong ELF class"
    r"|file too short|cannot allocate memory in static TLS block)",
    r"dlopen\((?P<file>[^,]{1,999}), \w+\): (?:[Ss]ymbol not found(?::| in flat namespace) "
    r"['(]?_(?P<symbol>\w+)|Library not loaded: '?(?P<user>[^\s']+))?",
    r"DLL load failed(?: while importing (?P<file>\w+))?",
)
_OUTSIDE_PYTHON = re.compile(
    r"symbol lookup error: |error while loading shared libraries: |Could not load library "
    r"|Failed to load (?:passes|dialect plugin|plugin)|Error opening '|: version [`']\S+ not found"
)
_REGISTERED_TWICE = re.compile(
    r"CommandLine Error: (Option '([^']*)' (?:registered more than once|already exists))"
)


def read(lines: Sequence[str], at: int) -> Reading | None:
    """Reads the loader error, or the doubly registered LLVM option, at line `at`."""
    line = lines[at].strip()
    if _REGISTERED_TWICE.search(line):
        return _registered_twice(lines, at)
    if _OUTSIDE_PYTHON.search(line):
        failure = as_load_failure(Failure(Stage.RUN, Kind.IMPORT, line, excerpt=excerpt([line])))
        return Reading(failure, at + 1) if failure else None
    return None


def as_load_failure(failure: Failure) -> Failure | None:
    """`failure` with its symbols and files, if its message has the dynamic loader's words."""
    for pattern in _LOADER_ERRORS:
        if found := re.search(pattern, failure.message):
            parts = found.groupdict()
            symbols = unique([demangle(parts.get("symbol") or "")])
            files = unique([parts.get("file"), parts.get("user")])
            return replace(failure, kind=Kind.IMPORT, symbols=symbols, files=files)
    return None


def _registered_twice(lines: Sequence[str], at: int) -> Reading:
    options = []
    while at < len(lines) and (found := _REGISTERED_TWICE.search(lines[at])):
        options.append(found)
        at += 1
    names, quoted = unique(each[2] for each in options), excerpt(each[0] for each in options)
    failure = Failure(Stage.RUN, Kind.ODR, options[0][1], symbols=names, excerpt=quoted)
    if at < len(lines) and (abort := crash.read(lines, at)):
        return Reading(replace(failure, frames=abort.failure.frames), abort.end)
    return Reading(failure, at)
