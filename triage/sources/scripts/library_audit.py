"""Audits the library that a script's failure is about."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from triage.auditing.environments import audit
from triage.auditing.finding import Finding, Severity
from triage.auditing.rules.duplicates import DUPLICATE, SECOND_LLVM
from triage.auditing.rules.exports import TVM_PREFIX
from triage.core.kinds.messages import DuplicateDefinition
from triage.core.kinds.table import is_exception, kind_of
from triage.core.outcome import Failure
from triage.projects.toolchain import has_bytes
from triage.sources.scripts.replay import Observation
from triage.system.errors import TriageError
from triage.system.privacy import without_folders

_MOST_FINDINGS = 3
_ENTRY_OF_A_MODULE = "vm_load_executable"


def audit_notes(seen: Observation, failure: Failure, python: Path | None) -> tuple[str, ...]:
    """The audit's first few findings, in sentences."""
    findings: list[Finding] = []
    with contextlib.suppress(TriageError):  # The failure stands without them.
        findings += _findings(seen, failure, python)
    return tuple(
        without_folders(f"Audit of {each.files[0]} [{each.rule}]: {each.cause} Fix: {each.fix}")
        for each in list(dict.fromkeys(findings))[:_MOST_FINDINGS]
    )


def _findings(seen: Observation, failure: Failure, python: Path | None) -> Iterator[Finding]:
    if is_exception(failure):
        yield from _missing_function(seen, failure.symbols[0])
        return
    # It is the last that did not load. An option registered twice takes an earlier one as well.
    loaded = list(dict.fromkeys(event.program for event in seen.of("library", "installed")[::-1]))
    if not loaded:
        return
    found = audit(loaded[:1], python=python).findings
    yield from (each for each in found if each.severity is not Severity.NOTE)
    if isinstance(kind_of(failure), DuplicateDefinition) and failure.symbols:
        earlier = [path for path in loaded[1:] if _holds(path, f"{failure.symbols[0]}\0")]
        yield from _registered_twice(loaded[0], earlier, failure.symbols[0], python)


def _registered_twice(
    last: str, earlier: list[str], option: str, python: Path | None
) -> Iterator[Finding]:
    together = audit([last], preload=earlier, python=python).findings if earlier else ()
    if copies := [each for each in together if each.rule == SECOND_LLVM.name]:
        yield from copies
    elif earlier:
        yield DUPLICATE.found(
            Severity.ERROR,
            map(Path, [last, *earlier]),
            [option],
            f"{Path(last).name} registers the option {option} as it loads, and that name is in "
            f"{Path(earlier[0]).name} too, which was loaded before it.",
            "Link the code that defines the option into one library only.",
        )


def _holds(library: str, text: str) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return has_bytes(Path(library), text.encode())
    return False


def _missing_function(seen: Observation, name: str) -> Iterator[Finding]:
    """What the script loaded is what it asked, and else what it built."""
    loaded = (each for each in seen.of("library") if "/libtvm" not in each.program)
    events = [each for each in loaded if _holds(each.program, "__tvm_")] or seen.of("built")
    # No library exports that name: TVM did not find the module in it at all.
    is_module = name == _ENTRY_OF_A_MODULE
    for event in events[-1:]:
        for finding in audit([event.program], require=[] if is_module else [name]).findings:
            if finding.rule == TVM_PREFIX.name or name in finding.symbols:
                yield finding
