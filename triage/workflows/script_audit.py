"""Audits the library that a script's failure is about."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from triage.audit.finding import Finding, Severity
from triage.audit.rules.required_names import TVM_PREFIX
from triage.errors import TriageError
from triage.failure.model import Failure, Kind
from triage.report.wording import without_folders
from triage.scripts.observing import Observation
from triage.workflows.audit import audit

_MOST_LIBRARIES = 12
_MOST_FINDINGS = 3
_ENTRY_OF_A_MODULE = "vm_load_executable"


def is_about_a_library(failure: Failure) -> bool:
    lacks_function = failure.kind is Kind.EXCEPTION and bool(failure.symbols)
    return lacks_function or failure.kind in (Kind.IMPORT, Kind.ODR)


def audit_notes(seen: Observation, python: Path | None) -> tuple[str, ...]:
    failure = seen.outcome.failure
    if not failure or not is_about_a_library(failure):
        return ()
    findings: list[Finding] = []
    with contextlib.suppress(TriageError):  # The failure stands without them.
        findings += _findings(seen, failure, python)
    return tuple(
        without_folders(f"Audit of {each.files[0]} [{each.rule}]: {each.cause} Fix: {each.fix}")
        for each in findings[:_MOST_FINDINGS]
    )


def _findings(seen: Observation, failure: Failure, python: Path | None) -> Iterator[Finding]:
    if failure.kind is Kind.EXCEPTION:
        yield from _missing_function(seen, failure.symbols[0])
        return
    # It is the last that did not load. An option registered twice takes an earlier one as well.
    loaded = list(dict.fromkeys(event.program for event in seen.of("library", "installed")[::-1]))
    paths = loaded[: _MOST_LIBRARIES if failure.kind is Kind.ODR else 1]
    found = audit(paths, python=python).findings if paths else ()
    yield from (each for each in found if each.severity is not Severity.NOTE)


def _missing_function(seen: Observation, name: str) -> Iterator[Finding]:
    """What the script loaded is what it asked, and else what it built."""
    events = seen.of("library") or seen.of("built")
    # No library exports that name: TVM did not find the module in it at all.
    is_module = name == _ENTRY_OF_A_MODULE
    for event in events[-1:]:
        for finding in audit([event.program], require=[] if is_module else [name]).findings:
            if finding.rule == TVM_PREFIX.name or name in finding.symbols:
                yield finding
