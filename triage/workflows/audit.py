"""Will these binaries load, and load safely together?"""

import shutil
import sysconfig
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from triage import process
from triage.audit import interpreter, rules
from triage.audit.export_lists import read_export_list
from triage.audit.finding import Finding, Severity
from triage.audit.inputs import Inputs
from triage.audit.subject import Subject
from triage.audit.suppressions import UNUSED_SUPPRESSION, Suppression, read_suppressions
from triage.errors import TriageError
from triage.progress import Progress, silent
from triage.toolchain.wrappers import native_executable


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


def audit(
    paths: Iterable[str | Path],
    *,
    host: str | Path | None = None,
    require: Iterable[str] = (),
    preload: Iterable[str | Path] = (),
    python: str | Path | None = None,
    exports: Iterable[str | Path] = (),
    suppress: str | Path | None = None,
    progress: Progress = silent,
) -> Audit:
    """Audits files, folders, wheels and installed distributions. None of them is loaded.

    `host` is the program that opens the plugins, and `preload` what it has opened with RTLD_GLOBAL.
    `require` and the lists in `exports` give names that must be exported.
    """
    accepted = read_suppressions(Path(suppress), rules.RULES) if suppress else []
    with process.scratch() as scratch:
        inputs = Inputs(interpreter.describe(python), scratch)
        inputs.export_lists += [read_export_list(Path(path)) for path in exports]
        for path in paths:
            progress(f"Reading {path}")
            inputs.add(path)
        if not (inputs.packages or inputs.findings):
            raise TriageError(
                "There is no program or shared library to audit.",
                "Archives, objects and export lists are evidence: add the file that was linked.",
            )
        progress("Following the loader")
        program = _program(host) if host else None
        subject = Subject(inputs, program, [Path(each) for each in preload], list(require))
        found = [*inputs.findings, *rules.check(subject)]
    # The architectures of a fat file, and the loads that share a library, repeat their findings.
    findings = list(dict.fromkeys(_labelled(each, inputs.labels) for each in found))
    files = tuple(
        dict.fromkeys(inputs.labels.get(str(b.path), str(b.path)) for b in inputs.packages)
    )
    return _apply_suppressions(findings, files, accepted, Path(suppress or ""))


def _program(host: str | Path) -> Path:
    """A file, or a command on PATH or of ours. IREE's are Python scripts around the real ones."""
    if Path(host).is_file():
        path = Path(host).absolute()
        return native_executable(str(path)) if shutil.which(path) else path
    if found := shutil.which(host) or shutil.which(host, path=sysconfig.get_path("scripts")):
        return native_executable(found)
    raise TriageError(f"The host {host} was not found.", "Give its path, or put it on PATH.")


def _labelled(finding: Finding, labels: Mapping[str, str]) -> Finding:
    return replace(finding, files=tuple(labels.get(each, each) for each in finding.files))


def _apply_suppressions(
    findings: list[Finding], files: tuple[str, ...], accepted: list[Suppression], source: Path
) -> Audit:
    reasons = {each: entry.reason for entry in accepted for each in findings if entry.covers(each)}
    kept = [each for each in findings if each not in reasons]
    for entry in accepted:
        if not any(map(entry.covers, findings)):
            cause = f"The entry for {entry.rule} ({entry.reason}) matches no finding."
            kept.append(UNUSED_SUPPRESSION.found(Severity.NOTE, [source], (), cause, "Remove it."))
    kept.sort(key=lambda each: list(Severity).index(each.severity))
    return Audit(tuple(kept), files, tuple(reasons.items()))
