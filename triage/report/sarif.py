"""The audit's findings as SARIF 2.1.0, which code scanning reads."""

import hashlib
import os
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from triage.audit.finding import Finding
from triage.audit.rules import RULES

_MOST_RELATED = 20


def sarif_log(
    findings: Iterable[Finding], suppressed: Iterable[tuple[Finding, str]] = ()
) -> dict[str, object]:
    """The SARIF document for these findings."""
    results = [_result(each) for each in findings]
    results += [_result(each, reason) for each, reason in suppressed]
    rules = [
        {"id": rule.name, "shortDescription": {"text": rule.summary}} for rule in RULES.values()
    ]
    driver = {"name": "iree-triage", "version": version("iree-triage"), "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _result(finding: Finding, reason: str | None = None) -> dict[str, object]:
    first, *others = finding.files
    # The same from one release to the next, although the wheel's name changes.
    names = sorted(Path(each).name for each in finding.files if not each.endswith(".whl"))
    identity = ascii([finding.rule, names, finding.symbols[:1]])
    return {
        "ruleId": finding.rule,
        "level": str(finding.severity),
        "message": {"text": _literal(f"{finding.cause} Fix: {finding.fix}")},
        "locations": [_location(first)],
        "relatedLocations": [
            {"id": number, **_location(each)} for number, each in enumerate(others[:_MOST_RELATED])
        ],
        "partialFingerprints": {"finding/v1": hashlib.sha256(identity.encode()).hexdigest()},
        # Either every result of a run has this list, or none may.
        "suppressions": [{"kind": "external", "justification": reason}] if reason else [],
    }


def _literal(text: str) -> str:
    """C++ names are full of what SARIF takes for a placeholder, `{0}`, or a link, `[a](b)`."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _location(file: str) -> dict[str, object]:
    path = Path(file)
    if ".." in path.parts:  # Readers are told to reject it.
        path = path.resolve()
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    # GitHub wants a region, even in a file that has no lines.
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}}
