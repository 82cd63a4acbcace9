"""For the test suites of packages that ship binaries."""

from pathlib import Path
from typing import Any

from triage.workflows.audit import Audit, audit


def assert_clean(*paths: str | Path, strict: bool = False, **options: Any) -> Audit:
    """Fails if the audit finds an error or no binary; if `strict`, on a warning too.

    `paths` and `options` are those of `triage.workflows.audit.audit`.
    """
    __tracebackhide__ = True  # pytest shows the caller's line instead of ours.
    result = audit(paths, **options)
    if faults := result.faults(strict):
        raise AssertionError("\n\n".join(["The audit is not clean.", *map(str, faults)]))
    if not result.files:
        raise AssertionError(f"There is no binary to audit in {', '.join(map(str, paths))}.")
    return result
