"""The audit's findings as SARIF 2.1.0, which code scanning reads."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from triage.auditing import naming
from triage.auditing.finding import RULES, Finding, Rule

_MOST_RELATED = 20
_WHEEL = re.compile(r"([^/-]+)-\d[^/]*\.whl(?=/|$)")


def sarif_log(findings: Iterable[Finding]) -> dict[str, object]:
    """The SARIF document for these findings.

    Suppressed ones are not to be passed: GitHub would open an alert for each.
    """
    seen: Counter[str] = Counter()
    results = [_result(each, seen) for each in findings]
    rules = list(map(_rule, RULES.values()))
    driver = {"name": "iree-triage", "version": version("iree-triage"), "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    }


def _rule(rule: Rule) -> dict[str, object]:
    accept = f'To accept a finding, give --suppress a file with an entry for "{rule.name}".'
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": f"{rule.summary} {rule.explanation}"},
        "help": {"text": f"{rule.explanation} {accept}"},
    }


def _result(finding: Finding, seen: Counter[str]) -> dict[str, object]:
    first, *others = dict.fromkeys(map(_stable_path, finding.files))
    symbols = [naming.without_hash(each) for each in finding.symbols[:1]]
    identity = hashlib.sha256(ascii([finding.rule, first, symbols]).encode()).hexdigest()[:16]
    seen[identity] += 1
    return {
        "ruleId": finding.rule,
        "level": str(finding.severity),
        "message": {"text": _literal(f"{finding.cause} Fix: {finding.fix}")},
        "locations": [_location(first)],
        "relatedLocations": [
            {"id": number, **_location(each)} for number, each in enumerate(others[:_MOST_RELATED])
        ],
        "partialFingerprints": {"primaryLocationLineHash": f"{identity}:{seen[identity]}"},
    }


def _literal(text: str) -> str:
    """C++ names are full of what SARIF takes for a placeholder, `{0}`, or a link, `[a](b)`."""
    return text.replace("{", "{{").replace("}", "}}").replace("](", "] (")


def _stable_path(file: str) -> str:
    """A relative path that stays from run to run, since GitHub knows an alert by it.

    It has no version or tag of a wheel, no hash of a bundled library, and no folder outside the
    working one.
    """
    path = Path(os.path.normpath(Path(file).absolute()))
    if path.is_relative_to(Path.cwd()):
        text = path.relative_to(Path.cwd()).as_posix()
    else:
        marks = (i for i, part in enumerate(path.parts) if part.endswith((".whl", "-packages")))
        text = "/".join(path.parts[next(marks, -1) :])
    stable = PurePosixPath(_WHEEL.sub(r"\1.whl", text))
    return str(stable.parent / naming.without_hash(stable.name))


def _location(path: str) -> dict[str, object]:
    place = {"uri": quote(os.fsencode(path))}
    # GitHub wants a region, even in a file that has no lines.
    return {"physicalLocation": {"artifactLocation": place, "region": {"startLine": 1}}}
