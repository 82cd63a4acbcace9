"""Where corpora are, and the cases in one."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from triage.core.case import ScriptCase, ToolCase
from triage.projects.table import DEFAULT, is_compiler, project_of
from triage.sources.folder import case_file
from triage.sources.folder.record import CASE_FILE, Record
from triage.system.errors import TriageError
from triage.system.process import as_fault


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
