"""What the audit has to say."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from pathlib import Path

from triage.system.binary.demangle import demangle
from triage.system.binary.model import Binary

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
    topic: str = field(default="", compare=False, repr=False)
    """Findings of one rule and severity with the same topic have one cause, and are merged."""
    is_settled_by_loading: bool = field(default=False, compare=False, repr=False)
    """Whether it is a doubt that is gone if the first file is seen to load."""

    @property
    def headline(self) -> str:
        """The first line of the finding as it is printed."""
        return f"{self.severity}: {self.files[0]} [{self.rule}]"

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
        files: Iterable[Binary | Path],
        symbols: Iterable[str],
        cause: str,
        fix: str,
        topic: str = "",
    ) -> Finding:
        """A finding of this rule."""
        paths = (str(file.path if isinstance(file, Binary) else file) for file in files)
        names = tuple(dict.fromkeys(symbols))
        return Finding(self.name, severity, names, tuple(dict.fromkeys(paths)), cause, fix, topic)


UNREADABLE = Rule(
    "unreadable",
    "A file is truncated, corrupt or not a binary.",
    "The loader cannot map such a file, and nothing else about it can be checked. Build or "
    "download it again.",
)
MISSING_REQUIREMENT = Rule(
    "missing-requirement",
    "The audit cannot tell whether a file loads, because a requirement is not at hand.",
    "A library or symbol that the package lacks may come with a distribution that it requires. "
    "Install that, or add its wheel to the audit. Until then the exit status is 2.",
)
UNCHECKED = Rule(
    "unchecked",
    "Something could not be checked.",
    "The audit lacks what it would need, such as symbols, DWARF or another platform's libraries. "
    "The note says what to add.",
)


def doubt(finding: Finding) -> Finding:
    """Marks a finding as one that a successful import refutes."""
    return replace(finding, is_settled_by_loading=True)


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """One finding for each cause: those that share a topic, or differ only in their file, join."""
    groups: dict[tuple[str, Severity, str], list[Finding]] = {}
    for each in dict.fromkeys(findings):
        text = each.topic or f"{each.cause}{each.fix}".replace(Path(each.files[0]).name, "")
        groups.setdefault((each.rule, each.severity, text), []).append(each)
    return [_joined(*group) for group in groups.values()]


def _joined(first: Finding, *others: Finding) -> Finding:
    group = (first, *others)
    files = tuple(
        dict.fromkeys([*(f.files[0] for f in group), *(n for f in group for n in f.files)])
    )
    symbols = tuple(dict.fromkeys(name for each in group for name in each.symbols))
    names = [name for each in others for name in each.symbols[:1] if name not in first.symbols]
    names = names or [n for f in others if (n := Path(f.files[0]).name) not in first.cause]
    more = f" The same goes for {examples(names)}." if names else ""
    return replace(first, files=files, symbols=symbols, cause=first.cause + more)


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
