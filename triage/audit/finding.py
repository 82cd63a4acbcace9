"""What the audit has to say."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from triage.binary.demangle import demangle
from triage.binary.model import Binary

_EXAMPLES = 3
_LONGEST_EXAMPLE = 120


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Finding:
    """One fault or doubt, with its cause and its fix.

    `files` begins with the one to change. `symbols` are raw names, the most telling first.
    """

    rule: str
    severity: Severity
    symbols: tuple[str, ...]
    files: tuple[str, ...]
    cause: str
    fix: str

    @property
    def headline(self) -> str:
        """The first line of the finding as it is printed."""
        return f"{self.severity}: {self.files[0]} [{self.rule}]"

    def __str__(self) -> str:
        return f"{self.headline}\n  {self.cause}\n  Fix: {self.fix}"


@dataclass(frozen=True)
class Rule:
    """A kind of finding."""

    name: str
    summary: str

    def found(
        self,
        severity: Severity,
        files: Iterable[Binary | Path],
        symbols: Iterable[str],
        cause: str,
        fix: str,
    ) -> Finding:
        """A finding of this rule."""
        paths = (str(file.path if isinstance(file, Binary) else file) for file in files)
        names = tuple(dict.fromkeys(symbols))
        return Finding(self.name, severity, names, tuple(dict.fromkeys(paths)), cause, fix)


UNREADABLE = Rule("unreadable", "A file is truncated, corrupt or not a binary.")
UNCHECKED = Rule("unchecked", "Something could not be checked.")


def error_if(is_certain: bool) -> Severity:
    """An error if the fault is certain, and else a warning."""
    return Severity.ERROR if is_certain else Severity.WARNING


def examples(names: Iterable[str]) -> str:
    """A few of `names`, demangled and cut to fit in a sentence."""
    names = list(dict.fromkeys(names))
    shown = list(dict.fromkeys(map(_short, names[:_EXAMPLES])))
    if len(names) > _EXAMPLES:
        shown.append(f"{len(names) - _EXAMPLES:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def _short(name: str) -> str:
    text = demangle(name)
    string = "basic_string<char, std::char_traits<char>, std::allocator<char>>"
    text = text.replace(string, "string").replace("__cxx11::string", "string")
    return text if len(text) <= _LONGEST_EXAMPLE else text[: _LONGEST_EXAMPLE - 3] + "..."
