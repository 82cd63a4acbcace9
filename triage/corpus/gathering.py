"""The sources in a folder: case folders, reports, tests, models and scripts."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from triage.core.command import Command
from triage.execution.options import Options
from triage.projects.arguments import IR_SUFFIXES, parse_flags
from triage.projects.table import DEFAULT
from triage.reproduction.models import read_bare_ir
from triage.reproduction.sources import SourceName, open_source
from triage.sources.folder.record import CASE_FILE
from triage.sources.source import Source
from triage.system.errors import NeedsConsentError, TriageError

_REPORT_SUFFIXES = (".md", ".txt", ".log")
_NO_SOURCES = (
    "readme.",
    "license",
    "cmakelists.",
    "requirements",
    "lit.",
    "conftest.",
    "__init__.",
)
_BLAND = ("report", "issue", "input", "model", "module", "repro", "reduced", "main", "test", "case")


@dataclass(frozen=True)
class Opened:
    """A source that has been read. `origin` is a URL, or a file with its folder's name."""

    origin: str
    name: str
    source: Source
    options: Options


def is_collection(source: SourceName) -> bool:
    """Whether the source is a folder of sources."""
    if not isinstance(source, str | os.PathLike):
        return False
    return os.path.isdir(source) and not Path(source, CASE_FILE).exists()  # noqa: PTH112


def gather(folder: Path, *, has_flags: bool) -> Iterator[Path]:
    """The sources in the folder. IR beside a report is part of it, unless it `has_flags`."""
    for parent, subfolders, names in os.walk(folder):
        if CASE_FILE in names:
            subfolders.clear()
            yield Path(parent)
            continue
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
        paths = [
            Path(parent, n) for n in sorted(names) if not n.lower().startswith((".", *_NO_SOURCES))
        ]
        reports = [path for path in paths if path.suffix in _REPORT_SUFFIXES and path.is_file()]
        yield from reports
        for path in filter(Path.is_file, paths):
            is_ir = path.suffix in IR_SUFFIXES
            if path.suffix == ".py" or (is_ir and (has_flags or not _is_attached(path, reports))):
                yield path


def open_one(source: SourceName, options: Options, flags: str | None, *, found: bool) -> Opened:
    """Reads one source. One that `gather` has `found` is not one that the user vouches for."""
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    if found and path and path.suffix == ".py" and not options.allow_exec:
        raise NeedsConsentError("It is a script.", "If you trust the folder, pass --allow-exec.")
    if path and path.suffix in IR_SUFFIXES and (flags is not None or found):
        opened, options = _open_model(path, options, flags)
    else:
        opened, options = open_source(source, options)
    if opened.folder or "://" in opened.origin or not os.path.isfile(opened.origin):  # noqa: PTH113
        return Opened(opened.name if opened.folder else opened.origin, opened.name, opened, options)
    file = Path(os.path.abspath(opened.origin))  # noqa: PTH100 (a link keeps its own name)
    name = file.parent.name if opened.name.lower() in _BLAND else opened.name
    return Opened(f"{file.parent.name}/{file.name}", name, opened, options)


def _is_attached(program: Path, reports: list[Path]) -> bool:
    if len(reports) == 1 and program.stem.lower() in _BLAND:
        return True
    return any(program.name.encode() in _start_of(report) for report in reports)


def _start_of(report: Path) -> bytes:
    try:
        with report.open("rb") as file:
            return file.read(1 << 20)
    except OSError:
        return b""


def _open_model(path: Path, options: Options, flags: str | None) -> tuple[Source, Options]:
    """With its own RUN lines if it has any; else with `flags`, or for the CPU."""
    try:
        source, own_options = open_source(path, options)
        if source.is_test or flags is None:
            return source, own_options
    except NeedsConsentError:
        raise
    except TriageError:
        pass
    command = Command(
        DEFAULT.compiler, DEFAULT.targets[0].flags if flags is None else parse_flags(flags)
    )
    bare = read_bare_ir(str(path), options)
    cases = tuple(replace(case, command=command) for case in bare.cases)
    trust = bare.trust.with_additions(bare.cases, cases, None)
    return open_source(replace(bare, cases=cases, trust=trust), options)
