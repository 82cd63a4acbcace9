"""The result of an audit: the rules' findings, merged, without those that a project accepts."""

import tomllib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from triage.auditing.finding import MISSING_REQUIREMENT, UNREADABLE, Finding, Rule, Severity, merged
from triage.system import files
from triage.system.binary.demangle import demangle
from triage.system.errors import TriageError

UNUSED_SUPPRESSION = Rule(
    "unused-suppression",
    "An entry of the suppression file matches nothing.",
    "The finding that it accepted is gone, or has changed. Remove the entry, so that it hides "
    "nothing new.",
)

_FORM = "Each [[suppress]] table has a rule and a reason, and may have lists of files and symbols."


@dataclass(frozen=True)
class Suppression:
    """One entry of a suppression file."""

    source: Path
    rule: str
    reason: str
    files: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()

    def covers(self, finding: Finding) -> bool:
        """Whether it matches. Every symbol must, so that a new one is not hidden by an old one."""
        return (
            self.rule == finding.rule
            and (not self.files or any(map(self._covers_file, finding.files)))
            and (not self.symbols or all(map(self._covers_symbol, finding.symbols or [""])))
        )

    def _covers_file(self, path: str) -> bool:
        return any(fnmatchcase(f"/{path}", f"*/{each.lstrip('/')}") for each in self.files)

    def _covers_symbol(self, name: str) -> bool:
        forms = (name, demangle(name))
        return any(fnmatchcase(form, each) for each in self.symbols for form in forms)


def read_suppressions(path: Path, rules: Collection[str]) -> list[Suppression]:
    try:
        document = tomllib.loads((files.decode(path.read_bytes()) or "").removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise TriageError(f"{path} is not valid TOML: {error}.", _FORM) from error
    tables = document.pop("suppress", [])
    if document or not isinstance(tables, list):
        raise TriageError(f"{path} holds something other than [[suppress]] tables.", _FORM)
    return [_entry(path, n, table, rules) for n, table in enumerate(tables, 1)]


def _entry(path: Path, number: int, table: object, rules: Collection[str]) -> Suppression:
    where = f"Entry {number} of {path}"
    match table:
        case {"rule": str(rule), "reason": str(reason), **rest} if reason.strip():
            if rule not in rules:
                known = ", ".join(sorted(rules))
                raise TriageError(f"{where} names no rule: {rule}.", f"Use one of {known}.")
            patterns = [_patterns(rest.pop(key, []), where) for key in ("files", "symbols")]
            if rest:
                raise TriageError(f"{where} has an unknown key: {next(iter(rest))}.", _FORM)
            return Suppression(path, rule, reason, *patterns)
    raise TriageError(f"{where} lacks its rule or its reason.", _FORM)


def _patterns(value: object, where: str) -> tuple[str, ...]:
    patterns = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) for each in patterns):
        raise TriageError(f"{where} has a pattern that is not a string.", _FORM)
    return tuple(map(str, patterns))


@dataclass(frozen=True)
class Audit:
    """The result of an audit."""

    findings: tuple[Finding, ...]
    """Errors first, then warnings, then notes."""
    files: tuple[str, ...]
    """The programs and libraries that were read, or else the archives and objects."""
    suppressed: tuple[tuple[Finding, str], ...] = ()
    """Each with its reason."""

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(each for each in self.findings if each.severity is Severity.ERROR)

    @property
    def obstacles(self) -> tuple[Finding, ...]:
        """The findings that only say why there is no answer, if there is no other error."""
        if not (self.files or self.errors):
            return self.findings
        rule = MISSING_REQUIREMENT if self.files else UNREADABLE
        return self.errors if all(each.rule == rule.name for each in self.errors) else ()

    def fails(self, strict: bool = False) -> bool:
        """Whether there is an error or, if `strict`, a warning; or nothing was audited."""
        failing = (Severity.ERROR, Severity.WARNING) if strict else (Severity.ERROR,)
        return not self.files or any(each.severity in failing for each in self.findings)


def conclude(
    found: Iterable[Finding],
    files: Iterable[Path],
    labels: Mapping[str, str],
    accepted: Sequence[Suppression],
) -> Audit:
    """Shows paths by their `labels`, applies the suppressions, and merges what has one cause."""

    def label(path: str) -> str:
        """A file that was never made has no label, but a folder above it does."""
        known = next((p for p in (Path(path), *Path(path).parents) if str(p) in labels), None)
        return str(labels[str(known)] / Path(path).relative_to(known)) if known else path

    findings = [replace(f, files=tuple(dict.fromkeys(map(label, f.files)))) for f in found]
    # Before merging, so that an entry for one file does not hide the same fault in another.
    reasons = {each: entry.reason for entry in accepted for each in findings if entry.covers(each)}
    kept = merged(each for each in findings if each not in reasons)
    for entry in (each for each in accepted if not any(map(each.covers, findings))):
        cause = f"The entry for {entry.rule} ({entry.reason}) matches no finding."
        kept.append(
            UNUSED_SUPPRESSION.found(Severity.NOTE, [entry.source], (), cause, "Remove it.")
        )
    kept.sort(key=lambda each: list(Severity).index(each.severity))
    shown = dict.fromkeys(labels.get(str(path), str(path)) for path in files)
    return Audit(tuple(kept), tuple(shown), tuple(reasons.items()))
