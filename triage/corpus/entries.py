"""Where corpora are, the cases in one, and what each is recorded to do on each release."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import platformdirs
from packaging.version import Version

from triage.core.case import ScriptCase, ToolCase
from triage.projects.table import DEFAULT, is_compiler, project_of
from triage.sources.folder import case_file
from triage.sources.folder.record import CASE_FILE, Record
from triage.system.errors import TriageError
from triage.system.process import as_fault

SAME, DIFFERENT, PASSES, CANNOT_RUN = "same", "different", "passes", "cannot-run"
History = Mapping[str, str]
"""Results by release."""


@dataclass(frozen=True)
class Entry:
    """A case of a corpus. `record` is as it is written, and not yet fit to run."""

    folder: Path
    record: Record

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def tool(self) -> str:
        """The tool whose toolchain the case is swept on. A script goes with IREE's compiler."""
        tool = self.record.case.command.tool
        return tool if is_compiler(tool) else DEFAULT.compiler

    @property
    def target(self) -> str | None:
        target = project_of(self.tool).target_of(self.record.case.command)
        return target.name if target else None


@dataclass(frozen=True)
class Damaged:
    """A case that cannot be read, and why."""

    name: str
    problem: str


@dataclass(frozen=True)
class Corpus:
    folder: Path
    entries: tuple[Entry, ...]
    damaged: tuple[Damaged, ...] = ()


def users_corpus() -> Path:
    chosen = os.environ.get("IREE_TRIAGE_CORPUS")
    return Path(chosen) if chosen else platformdirs.user_data_path("iree-triage") / "corpus"


def shipped_corpus() -> Path:
    """The corpus that comes with us: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / "corpora" if (package / "corpora").is_dir() else package.parent / "corpora"


def read_entry(folder: Path) -> Entry:
    return Entry(folder, case_file.load(folder))


def case_folders(corpus: Path) -> list[Path]:
    if not corpus.is_dir():
        raise TriageError(
            f"There is no corpus at {corpus}.",
            "Name one with --corpus, or start one with `iree-triage corpus add SOURCE`.",
        )
    if (corpus / CASE_FILE).exists():
        raise TriageError(f"{corpus} is a case, not a corpus.", "Name the folder that holds it.")
    folders = (corpus / name for name in sorted(os.listdir(corpus)) if not name.startswith("."))  # noqa: PTH208
    marks = (CASE_FILE, ToolCase.stored_name, ScriptCase.stored_name)
    return [
        folder for folder in folders if any(os.access(folder / name, os.F_OK) for name in marks)
    ]


def read_corpus(corpus: Path) -> Corpus:
    """Every case. One that cannot be read is listed as damaged, and stops no other."""
    entries, damaged = [], []
    for folder in case_folders(corpus):
        try:
            entries.append(read_entry(folder))
        except (TriageError, OSError, RecursionError) as error:
            if isinstance(error, OSError) and (fault := as_fault(error)):
                raise fault from error
            damaged.append(Damaged(folder.name, str(error)))
    return Corpus(corpus, tuple(entries), tuple(damaged))


def text_in(entry: Entry, name: str, most: int) -> str:
    """The start of one of the case's files; nothing if it is missing or leads out of the folder."""
    try:
        path = (entry.folder / name).resolve()
        if not path.is_relative_to(entry.folder.resolve()) or not path.is_file():
            return ""
        with path.open("rb") as file:
            return file.read(most).decode(errors="replace")
    except (OSError, ValueError, RuntimeError):
        return ""


class Status(StrEnum):
    """How a result stands to what the case has recorded."""

    STILL_FAILING = "still-failing"
    FIXED = "fixed"
    FAILING_DIFFERENTLY = "failing-differently"
    REGRESSED = "regressed"
    CANNOT_RUN = "cannot-run"
    NOT_AFFECTED = "not-affected"
    """It passes, on a release before the bug or a target without it."""


@dataclass(frozen=True)
class Standing:
    """How a new result stands to what was recorded."""

    status: Status
    changed: bool = False
    expected: str | None = None
    """What is recorded for the release, or else for the last one before it."""


def age(release: str) -> tuple[int, Version]:
    """A key that sorts releases oldest first. A build without a version counts as the newest."""
    if (releases := DEFAULT.releases) and (version := releases.pip_version(release)):
        return releases.age_key(version)
    return 2, Version("0")


def history_of(entry: Entry, target: str | None = None) -> History:
    """What the case does on each release: on its own target, unless another is named."""
    record, other = entry.record, _if_other(entry, target)
    first = record.targets.get(other) if other else SAME
    # When a case is reduced, a target that cannot run is one whose device is missing.
    results = {record.toolchain: first} if first and first != CANNOT_RUN else {}
    for key, result in record.releases.items():
        release, _, on = key.partition("/")
        if on == other:
            results[release] = result
    return dict(sorted(results.items(), key=lambda item: age(item[0])))


def with_result(entry: Entry, release: str, target: str | None, result: str) -> Record:
    """The record with one more result. Another target than its own goes under `RELEASE/TARGET`."""
    if history_of(entry, target).get(release) == result:
        return entry.record
    key = "/".join(filter(None, (release, _if_other(entry, target))))
    results = {**entry.record.releases, key: result}
    in_order = sorted(results, key=lambda key: (age(key.partition("/")[0]), key))
    return replace(entry.record, releases={key: results[key] for key in in_order})


def standing(history: History, release: str, result: str) -> Standing:
    """Judges a result. A release with no record is expected to do as a neighbour does."""
    earlier = [seen for other, seen in history.items() if age(other) < age(release)]
    later = [seen for other, seen in history.items() if age(other) > age(release)]
    expected = history.get(release) or next(reversed(earlier), None)
    # Between two results that differ, the edge had to be somewhere.
    allowed = {expected} if release in history else {expected, *later[:1]}
    changed = expected is not None and result not in allowed
    if result == SAME:
        was_fixed = SAME in earlier and earlier[-1] == PASSES and release in history
        came_back = was_fixed or (changed and expected == PASSES)
        status = Status.REGRESSED if came_back else Status.STILL_FAILING
    elif result == PASSES:
        had_it = SAME in earlier or (changed and expected in (SAME, DIFFERENT))
        status = Status.FIXED if had_it else Status.NOT_AFFECTED
    else:
        status = Status.FAILING_DIFFERENTLY if result == DIFFERENT else Status.CANNOT_RUN
    return Standing(status, changed, expected)


def _if_other(entry: Entry, target: str | None) -> str:
    return target if target and target != entry.target else ""
