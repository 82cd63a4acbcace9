"""Writes a case folder. Each file is whole at every moment."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from triage.errors import TriageError
from triage.execution import EXPECTED
from triage.failure.model import Failure
from triage.files import replacing, write_atomically
from triage.folder import case_file
from triage.folder.record import CASE_FILE, REDUCED, REDUCED_SCRIPT, Record
from triage.kinds import wording
from triage.model.case import Case, Command
from triage.projects.flag_roles import files_read
from triage.report import steps
from triage.report.issue import issue_text, short_text, title
from triage.report.templating import one_line, render, shell

_SUBFOLDERS = ("inputs", "expected", "files")


def write_case(folder: Path, record: Record, extras: Mapping[str, Path] | None = None) -> None:
    """Copies in the files that `record` names. `extras` are more files, by their new names."""
    names = _names(record)
    copies = {name: path for path, name in names.items()} | dict(extras or {})
    copies |= dict(record.case.files)
    program = REDUCED_SCRIPT if record.case.is_script else REDUCED
    earlier = _files_of_script(folder) if record.case.is_script else []
    # All are made before any takes its place, so that the program and its inputs change together.
    with ExitStack() as stack:
        for name, source in {**copies, program: record.case.program}.items():
            if source.is_dir():
                shutil.copytree(source, folder / name, dirs_exist_ok=True)
            elif not _is_copy(folder / name, source):
                partial = stack.enter_context(replacing(folder / name))
                shutil.copy2(source, partial)
                partial.chmod(partial.stat().st_mode | 0o200)
    record = steps.with_each_path(record, lambda path: names.get(path, path.name))
    record = replace(
        record,
        case=replace(record.case, program=folder / program),
        failure=record.failure and _without_folders(record.failure),
        test=record.test and Path(names[record.test]),
    )
    _write_texts(folder, record, list(extras or ()))
    for stale in (*earlier, *(path for name in _SUBFOLDERS for path in (folder / name).glob("*"))):
        if stale.is_file() and str(stale.relative_to(folder)) not in copies:
            stale.unlink()


def _files_of_script(folder: Path) -> list[Path]:
    """Those that the last gain still needed."""
    with suppress(TriageError):
        paths = (path for _, path in case_file.load(folder).case.files)
        return [path for path in paths if path.resolve().is_relative_to(folder.resolve())]
    return []


def write_others(folder: Path, others: Sequence[tuple[Case, Failure]]) -> None:
    """Each as a file with a RUN line, which makes it a SOURCE."""
    for number, (case, failure) in enumerate(others, 1):
        command = wording.without_folders(shell([case.compile.tool, "%s", *case.compile.flags]))
        header = f"// {one_line(wording.headline(failure))}\n// RUN: {command} -o %t\n"
        content = header.encode() + case.program.read_bytes()
        write_atomically(folder / "others" / f"{number}.mlir", content)


def _write_texts(folder: Path, record: Record, extras: list[str]) -> None:
    ir = None if record.case.is_script else short_text(folder / REDUCED)
    repeats = record.rate[1] if record.rate else 1
    lit_steps = steps.for_lit(record, embedded=ir is not None) * repeats
    texts = {
        "issue.md": issue_text(record, folder, extras),
        "test.mlir": render("test.mlir", steps=lit_steps, ir=ir),
        "lit.cfg.py": render("lit.cfg.py"),
    }
    for name, text in texts.items():
        write_atomically(folder / name, text)
    with replacing(folder / "repro.sh") as partial:
        script = render(
            "repro.sh", title=title(record), steps=steps.for_shell(record), repeats=repeats
        )
        partial.write_text(script, encoding="utf-8")
        partial.chmod(0o755)
    write_atomically(folder / CASE_FILE, case_file.dumps(record))


def _names(record: Record) -> dict[Path, str]:
    """Where in the folder each file that the case reads belongs."""
    case = record.case
    names: dict[Path, str] = {}
    for flag, subfolder in (("--input", "inputs"), (EXPECTED, "expected")):
        for index, value in enumerate(case.run.values(flag) if case.run else ()):
            for path in files_read(Command("", (f"{flag}={value}",))):
                names.setdefault(path, f"{subfolder}/{index}{path.suffix}")
    commands = [case.compile, case.run, case.reference and case.reference.compile]
    others = [path for command in commands if command for path in files_read(command)]
    for path in [*others, *([record.test] if record.test else [])]:
        name = f"files/{path.name}"
        names.setdefault(
            path, f"files/{len(names)}-{path.name}" if name in names.values() else name
        )
    return {path: name for path, name in names.items() if path.exists()}


def _is_copy(target: Path, source: Path) -> bool:
    """Parameter archives are large, and the same at every gain."""
    if target.parent.name != "files" or not target.exists():
        return False
    ours, theirs = target.stat(), source.stat()
    return (ours.st_size, ours.st_mtime_ns) == (theirs.st_size, theirs.st_mtime_ns)


def _without_folders(failure: Failure) -> Failure:
    message, excerpt = map(wording.without_folders, (failure.message, failure.excerpt))
    return replace(failure, message=message, excerpt=excerpt)
