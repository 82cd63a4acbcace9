"""Linker errors (GNU, lld, MSVC, Apple), in a build or in IREE's own link step."""

import re
from collections.abc import Sequence

from triage.core.failure.formats import Reading, excerpt, unique
from triage.core.failure.frames import base_name
from triage.core.outcome import Failure, Kind, Stage
from triage.system.binary.demangle import demangle

_PROBLEMS = (
    ("undefined symbol", re.compile(r"undefined reference to (?:symbol )?[`'](.+)'")),
    ("duplicate symbol", re.compile(r"multiple definition of [`']([^']+)'")),
    ("undefined symbol", re.compile(r"error: undefined (?:hidden |protected )?symbol: (.+)")),
    ("undefined symbol", re.compile(r"error: undefined reference[\w -]*: (.+)")),
    ("duplicate symbol", re.compile(r"error: duplicate symbol: (.+)")),
    ("undefined symbol", re.compile(r'LNK20(?:01|19): unresolved external symbol ("[^"]+"|\S+)')),
    ("duplicate symbol", re.compile(r'LNK2005: ("[^"]+"|\S+)')),
    ("undefined symbol", re.compile(r'^\s*"_?([^"]+)", referenced from:')),
    ("duplicate symbol", re.compile(r"^\s*duplicate symbol '_?(.+)' in:")),
)
_OTHER_ERROR = re.compile(
    r"\s*(?:(?:\S*[/\\.-])?(?:l?ld|lld-link)(?:\.\w+)?: (?:error: |(?=cannot find|library ))"
    r"|LINK : fatal error )(.+)"
)
_IREE = re.compile(r"\s*(Linking failed); escaped command line|.*: error: (failed to link exec.*)")
_DETAIL = re.compile(
    r"\s*+(?:>>> |$|\S*ld(?:\.\w+)?: |collect2: |\S+: error: linker command failed|LLD_VERSION="
    r"|Undefined symbols for |\S+: more undefined references)|\s{2,}+(?:.* in )?\S+\.o\)?$"
    r"|.*fatal error LNK1"
    # lld's `>>>` is lost with the marks of a quoted reply.
    r"|\s*+(?:referenced (?:by|\d+ more)|defined (?:at|in)) |\s{2,}+\S+\.o\)?:\("
)
_OBJECT = re.compile(r"(?<![^\s(])[^\s():`'\"]+\.(?:o|obj|a|lib|so|dylib)\b(?![.\w])")


def read(lines: Sequence[str], at: int) -> Reading | None:
    """Reads the run of linker errors that starts at line `at`, as one failure."""
    if not _is_error(lines[at]):
        return None
    end = at + 1
    while end < len(lines) and (_is_error(lines[end]) or _DETAIL.match(lines[end])):
        end += 1
    # GNU ld names the object on the line before.
    start = at - 1 if at and "in function" in lines[at - 1] else at
    said = [line for line in lines[start:end] if "LLD_VERSION=" not in line]
    problems = [problem for line in said if (problem := _problem(line))]
    in_iree = any(_IREE.match(line) or "iree-lld" in line for line in said)
    no_lld = [line for line in lines[max(at - 1, 0) : at] if "support for LLD" in line]
    failure = Failure(
        Stage.COMPILE if in_iree else Stage.BUILD,
        Kind.LINK,
        _message(problems, no_lld, said),
        symbols=unique(symbol for _, symbol in problems),
        files=unique(base_name(name) for line in said for name in _OBJECT.findall(line)),
        excerpt=excerpt([*no_lld, *said]),
    )
    return Reading(failure, end)


def _problem(line: str) -> tuple[str, str] | None:
    for problem, pattern in _PROBLEMS:
        if found := pattern.search(line):
            return problem, demangle(found[1].strip().strip('"'))
    return None


def _is_error(line: str) -> bool:
    return bool(_problem(line) or _OTHER_ERROR.match(line) or _IREE.match(line))


def _message(problems: list[tuple[str, str]], no_lld: list[str], said: list[str]) -> str:
    if problems:
        return ": ".join(problems[0])
    others = [found[1] for line in said if (found := _OTHER_ERROR.match(line))]
    return next(iter(others + no_lld), "failed to link executable").strip()
