"""All that a case folder knows of its case."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from triage.failure.model import Failure
from triage.model.blame import Blame
from triage.model.case import Case
from triage.model.tolerance import Tolerance
from triage.process import Limits

CASE_FILE = "case.toml"
REDUCED = "reduced.mlir"
REDUCED_SCRIPT = "reduced.py"


@dataclass(frozen=True)
class Record:
    """Results, in `targets` and `releases`, are the values of `workflows.attempts.Result`."""

    case: Case
    failure: Failure | None
    """None if only the user's own test has judged the case."""
    toolchain: str
    banner: str = ""
    """What the compiler's `--version` printed."""
    limits: Limits = field(default_factory=Limits)
    """Set where the failure is to exceed them."""
    tolerance: Tolerance = field(default_factory=Tolerance)
    rate: tuple[int, int] | None = None
    """For a flaky failure: so many runs failed, of so many."""
    origins: tuple[str, ...] = ()
    job: str = ""
    """Tells whether a command is the one that made this folder."""
    finished: bool = False
    """Minimal under all passes, as opposed to cut short."""
    ops_before: int | None = None
    ops_after: int | None = None
    blame: Blame = field(default_factory=Blame)
    targets: Mapping[str, str] = field(default_factory=dict)
    releases: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    test: Path | None = None
    """The user's own test, if that is what judged the case. It is written, and never read back."""
