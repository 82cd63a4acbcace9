"""The result of an audit: the rules' findings, merged, without those that a project accepts."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated

import msgspec

from triage.auditing.finding import RULES, Finding, Severity, merged
from triage.system import files
from triage.system.binary.demangle import demangle
from triage.system.errors import TriageError

MISSING_REQUIREMENT = RULES["missing-requirement"]
UNREADABLE = RULES["unreadable"]

_FORM = "Each [[suppress]] table has a rule and a reason, and may have lists of files and symbols."


class Suppression(msgspec.Struct, forbid_unknown_fields=True):
    """One entry of a suppression file. A single pattern may stand for a list of one."""

    rule: str
    reason: Annotated[str, msgspec.Meta(pattern=r"\S")]
    files: tuple[str, ...] | str = ()
    symbols: tuple[str, ...] | str = ()

    def covers(self, finding: Finding) -> bool:
        """Whether it matches. Every symbol must, so that a new one is not hidden by an old one."""
        paths = [f"*/{each.lstrip('/')}" for each in _patterns(self.files)]
        symbols = _patterns(self.symbols)
        has_file = any(fnmatchcase(f"/{file}", each) for file in finding.files for each in paths)
        has_symbols = all(
            any(fnmatchcase(name, each) or fnmatchcase(demangle(name), each) for each in symbols)
            for name in finding.symbols or [""]
        )
        return self.rule == finding.rule and has_file and has_symbols


def _patterns(given: tuple[str, ...] | str) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else given or ("*",)


def read_suppressions(path: Path) -> list[Suppression]:
    try:
        document = tomllib.loads(files.decode(path.read_bytes()) or "")
        entries = msgspec.convert(document.pop("suppress", []), list[Suppression])
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise TriageError(f"{path} is not a valid suppression file: {error}.", _FORM) from error
    if document:
        raise TriageError(f"{path} holds something other than [[suppress]] tables.", _FORM)
    if unknown := [each.rule for each in entries if each.rule not in RULES]:
        known = ", ".join(sorted(RULES))
        raise TriageError(f"{path} names an unknown rule: {unknown[0]}.", f"Use one of {known}.")
    return entries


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
        return tuple(self.faults())

    @property
    def obstacles(self) -> tuple[Finding, ...]:
        """The findings that only say why there is no answer, if there is no other error."""
        if not (self.files or self.errors):
            return self.findings
        rule = MISSING_REQUIREMENT if self.files else UNREADABLE
        return self.errors if all(each.rule == rule.name for each in self.errors) else ()

    def faults(self, strict: bool = False) -> list[Finding]:
        """The errors and, if `strict`, the warnings."""
        failing = (Severity.ERROR, Severity.WARNING) if strict else (Severity.ERROR,)
        return [each for each in self.findings if each.severity in failing]

    def fails(self, strict: bool = False) -> bool:
        """Whether there is an error or, if `strict`, a warning; or nothing was audited."""
        return not self.files or bool(self.faults(strict))


def conclude(
    found: Iterable[Finding],
    files: Iterable[Path],
    labels: Mapping[str, str],
    accepted: Sequence[Suppression],
    suppression_file: Path | None,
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
        kept.append(RULES["unused-suppression"].note([suppression_file], cause, "Remove it."))
    kept.sort(key=lambda each: list(Severity).index(each.severity))
    shown = dict.fromkeys(labels.get(str(path), str(path)) for path in files)
    return Audit(tuple(kept), tuple(shown), tuple(reasons.items()))
