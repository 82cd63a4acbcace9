"""The audit's rules and their findings, and how findings with one cause are merged."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path

from triage.system.binary.demangle import demangle
from triage.system.binary.model import Binary, ObjectFile

_EXAMPLES = 3
_LONGEST_EXAMPLE = 120


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True)
class Finding:
    """One fault or doubt, with its cause and its fix.

    `files` begins with the one to change. `symbols` are raw names, the most important first.
    """

    rule: str
    severity: Severity
    symbols: tuple[str, ...]
    files: tuple[str, ...]
    cause: str
    fix: str
    topic: str = field(default="", compare=False, repr=False)
    """Findings of one rule and severity with the same topic have one cause, and are merged."""
    is_settled_by_loading: bool = field(default=False, compare=False, repr=False)
    """Whether it is a doubt that is gone if the first file is seen to load."""

    @property
    def headline(self) -> str:
        """The first line of the finding as it is printed."""
        return f"{self.severity}: {self.files[0]} [{self.rule}]"

    def as_doubt(self, is_doubt: bool = True) -> "Finding":
        """The same finding, marked as one that a successful import refutes."""
        return replace(self, is_settled_by_loading=is_doubt)

    def as_json(self) -> dict[str, object]:
        """The fields that `--json` prints."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.compare}

    def __str__(self) -> str:
        return f"{self.headline}\n  {self.cause}\n  Fix: {self.fix}"


@dataclass(frozen=True)
class Rule:
    """A kind of finding. `explanation` says what goes wrong, and what is usually done about it."""

    name: str
    summary: str
    explanation: str

    def found(
        self,
        severity: Severity,
        files: Iterable[Binary | ObjectFile | Path | None],
        symbols: Iterable[str],
        cause: str,
        fix: str,
        topic: str = "",
    ) -> Finding:
        """A finding of this rule."""
        paths = (str(file if isinstance(file, Path) else file.path) for file in files if file)
        names = tuple(dict.fromkeys(symbols))
        return Finding(self.name, severity, names, tuple(dict.fromkeys(paths)), cause, fix, topic)

    def note(
        self, files: Iterable[Binary | ObjectFile | Path | None], cause: str, fix: str
    ) -> Finding:
        """A note of this rule that names no symbol."""
        return self.found(Severity.NOTE, files, (), cause, fix)


_TABLE = tomllib.loads((Path(__file__).parent / "rules/rules.toml").read_text("utf-8"))
RULES = {name: Rule(name, **texts) for name, texts in _TABLE.items()}


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each cause: those that share a topic, or differ only in their file, join."""
    groups: dict[tuple[str, Severity, str], list[Finding]] = {}
    for each in dict.fromkeys(findings):
        text = each.topic or f"{each.cause}{each.fix}".replace(Path(each.files[0]).name, "")
        groups.setdefault((each.rule, each.severity, text), []).append(each)
    return [_joined(*group) for group in groups.values()]


def _joined(first: Finding, *others: Finding) -> Finding:
    group = (first, *others)
    files = [*(each.files[0] for each in group), *(name for each in group for name in each.files)]
    symbols = tuple(dict.fromkeys(name for each in group for name in each.symbols))
    names = [name for each in others for name in each.symbols[:1] if name not in first.symbols]
    names = names or [n for f in others if (n := Path(f.files[0]).name) not in first.cause]
    cause = f"{first.cause} The same goes for {examples(names)}." if names else first.cause
    return replace(first, files=tuple(dict.fromkeys(files)), symbols=symbols, cause=cause)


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
