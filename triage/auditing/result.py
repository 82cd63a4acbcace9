"""The result of an audit, and how the rules' findings become one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from triage.auditing.finding import MISSING_REQUIREMENT, UNREADABLE, Finding, Severity, merged
from triage.auditing.suppressions import UNUSED_SUPPRESSION, Suppression


@dataclass(frozen=True)
class Audit:
    """The result of an audit."""

    findings: tuple[Finding, ...]
    """Errors first, then warnings, then notes."""
    files: tuple[str, ...]
    """The programs and libraries that were read."""
    suppressed: tuple[tuple[Finding, str], ...] = ()
    """Each with its reason."""

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(each for each in self.findings if each.severity is Severity.ERROR)

    @property
    def obstacles(self) -> tuple[Finding, ...]:
        """The errors that only say why there is no answer, if there is no other error."""
        rule = MISSING_REQUIREMENT if self.files else UNREADABLE
        return self.errors if all(each.rule == rule.name for each in self.errors) else ()

    def fails(self, strict: bool = False) -> bool:
        """Whether there is an error or, if `strict`, a warning."""
        failing = (Severity.ERROR, Severity.WARNING) if strict else (Severity.ERROR,)
        return any(each.severity in failing for each in self.findings)


def conclude(
    found: Iterable[Finding],
    files: Iterable[Path],
    labels: Mapping[str, str],
    accepted: Sequence[Suppression],
) -> Audit:
    """Shows paths by their `labels`, applies the suppressions, and merges what has one cause."""
    findings = [replace(f, files=tuple(labels.get(each, each) for each in f.files)) for f in found]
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
