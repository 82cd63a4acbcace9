"""All that a case folder knows of its case."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from triage.core.blame import Blame
from triage.core.case import Case, Tolerance
from triage.core.outcome import Failure
from triage.projects.flag_roles import paths_read
from triage.system.process import Limits

UNCONFIRMED = "could not confirm that the original is valid"
CASE_FILE = "case.toml"
WRITTEN_UP = (CASE_FILE, "issue.md", "repro.sh", "test.mlir", "lit.cfg.py")
"""The files that every case folder has beside its program."""
ONE_PASS, LLVM_IR, REGRESSION, ZIP = "pass.mlir", "llvm.ll", "regression.mlir", "case.zip"
FILES, OTHERS = "files", "others"


@dataclass(frozen=True)
class Difference:
    """One element of a result, as the module and as the reference give it."""

    element: str
    actual: str
    expected: str


@dataclass(frozen=True)
class Record:
    """What `case.toml` holds: see docs/case-format.md."""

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
    size: tuple[int, ...] = ()
    """How large the program is: its ops, values, elements, unusual types and bytes."""
    blame: Blame = field(default_factory=Blame)
    targets: Mapping[str, str] = field(default_factory=dict)
    releases: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    """What triggers the bug: a sentence for each small change with which the case passes."""
    doubts: tuple[str, ...] = ()
    """Reasons why it may be no bug of the compiler's."""
    lacks: tuple[str, ...] = ()
    """What the case needs and was left out because it is private, in sentences."""
    own_data: tuple[str, ...] = ()
    """What of the user's own the case holds."""
    differences: tuple[Difference, ...] = ()
    """The elements of a wrong result that are furthest off."""
    newest: tuple[str, str] | None = None
    """The newest release that was at hand, and its result."""
    is_filed: bool = False
    """Whether the report has a thread already."""
    test: Path | None = None
    """The user's own test, if that is what judged the case. It is written, and never read back."""
    expects_nan: bool | None = None
    """Set if only one side has a NaN, which an old runtime overlooks. It is never read back."""

    @property
    def unconfirmed(self) -> str | None:
        """The note that says so, if its framework did not accept the original program."""
        return next((note for note in self.notes if UNCONFIRMED in note), None)


def is_moved(case: Case) -> bool:
    """Whether a script's files are kept in a subfolder, and not beside it as it expects."""
    return any(path != case.program.parent / inner for inner, path in case.files)


def our_files(record: Record, folder: Path) -> set[str]:
    """The names of the files that belong to a stored case, as opposed to what its owner added."""
    case = record.case
    named = [folder / path for path in paths_read(case)]
    paths = [case.program, *(path for _, path in case.files), *named]
    paths += [path for each in named for path in each.rglob("*")]
    paths += [case.model] if case.model else []
    inside = (path for path in paths if path.resolve().is_relative_to(folder.resolve()))
    extras = (ONE_PASS, LLVM_IR, REGRESSION, ZIP, "repro.cmd")
    return {*WRITTEN_UP, *extras, *(os.path.relpath(path, folder) for path in inside)}
