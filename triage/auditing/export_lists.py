"""Lists of the names that a library is meant to export: version scripts, `.def` and Apple's."""

import re
from dataclasses import dataclass
from pathlib import Path

from triage.system import files
from triage.system.errors import TriageError

SUFFIXES = (".map", ".ver", ".version", ".lds", ".ld", ".def", ".exp", ".exports", ".sym", ".syms")

_FORMS = "Give a version script, a .def file or a file with one name on each line."
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|#[^\n]*", re.DOTALL)
_TOKEN = re.compile(r'"[^"\n]*"|(?:global|local)\s*:(?!:)|[{};]|[^\s{};"]+')
_DEF_SECTION = re.compile(r"(?:LIBRARY|NAME|SECTIONS|HEAPSIZE|STACKSIZE|VERSION|DESCRIPTION)\b")


@dataclass(frozen=True)
class Listed:
    """One entry of an export list."""

    name: str
    is_demangled: bool = False
    is_pattern: bool = False


@dataclass(frozen=True)
class ExportList:
    path: Path
    entries: tuple[Listed, ...]


def read_export_list(path: Path) -> ExportList:
    text = files.decode(path.read_bytes()) or ""
    if re.search(r"^[ \t]*EXPORTS\b", text, re.MULTILINE):
        entries = _module_definition(text)
    elif "{" in text:
        entries = _version_script(_COMMENT.sub(" ", text))
    else:
        entries = _plain_list(path, text)
    if not entries:
        raise TriageError(f"{path} lists no exported name.", _FORMS)
    return ExportList(path, tuple(entries))


def _plain_list(path: Path, text: str) -> list[Listed]:
    """Other text is refused: a linker's map of its output is a `.map` file too."""
    entries = []
    for line in filter(None, map(str.strip, _COMMENT.sub(" ", text).splitlines())):
        if "(" in line or "::" in line:
            entries.append(Listed(line, is_demangled=True, is_pattern=line.endswith("*")))
        elif len(line.split()) == 1:
            entries.append(_listed(line))
        else:
            raise TriageError(f"{path} has a line that is not a name: {line[:60]}.", _FORMS)
    return entries


def _module_definition(text: str) -> list[Listed]:
    names, is_exports = [], False
    for line in text.splitlines():
        statement = line.partition(";")[0].strip()
        if re.match(r"EXPORTS\b", statement):
            statement, is_exports = statement.removeprefix("EXPORTS").strip(), True
        elif _DEF_SECTION.match(statement):
            is_exports = False
        name = re.match(r'"?([^\s="]+)', statement)
        if is_exports and name and "NONAME" not in statement.split():
            names.append(Listed(name[1]))
    return names


def _version_script(text: str) -> list[Listed]:
    entries: list[Listed] = []
    languages: list[str] = []  # One for each open brace.
    is_global = True
    tokens = _TOKEN.findall(text)
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        if token == "{":
            is_global = is_global or not languages
            languages.append(before)
        elif token == "}":
            del languages[-1:]
        elif token.endswith(":"):
            is_global = token.startswith("global")
        elif languages and is_global and token != ";" and after in (";", "}"):
            entries.append(_listed(token, is_demangled=languages[-1] == '"C++"'))
    return entries


def _listed(token: str, is_demangled: bool = False) -> Listed:
    is_pattern = not token.startswith('"') and any(mark in token for mark in "*?[")
    return Listed(token.strip('"'), is_demangled, is_pattern)
