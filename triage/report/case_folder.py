"""Writes a case folder, which is made to be posted. Its files all change together."""

import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from triage.core.call import Build, Call, Finite
from triage.core.case import Case, ScriptCase, ToolCase
from triage.core.command import Command
from triage.core.failure.model import Failure
from triage.core.kinds.wording import headline
from triage.corpus.file_bundle import files_in
from triage.execution.runtime.values import spelled
from triage.projects.case_paths import paths_read
from triage.projects.flag_roles import files_read
from triage.projects.iree.calls import EXPECTED, INPUT, command_of
from triage.projects.iree.tools import RUNTIME
from triage.report import steps
from triage.report.issue import issue_text
from triage.report.replay_files import replay_files
from triage.report.templating import one_line, shell
from triage.sources.folder import case_file
from triage.sources.folder.record import CASE_FILE, FILES, WRITTEN_UP, Record, our_files
from triage.system import process
from triage.system.errors import TriageError
from triage.system.files import write_atomically
from triage.system.privacy import copy_without_folders, is_credential, public, without_user

_UNUSUAL_IN_A_NAME = re.compile(r"[^A-Za-z0-9_.+ -]")


def write_case(folder: Path, record: Record, extras: Mapping[str, Path] | None = None) -> None:
    """Copies in the files that `record` names. `extras` are more files of IR, by new name."""
    earlier: set[str] = set()
    with suppress(TriageError):
        earlier = our_files(case_file.load(folder), folder)
    with process.staged(folder) as new, process.scratch() as scratch:
        record = _public(record)
        if isinstance(record.case, ScriptCase):
            record = _with_script(record, record.case, new)
        else:
            record = _with_ir(record, record.case, new, scratch)
        if record.test:
            test = Path(FILES, _plain_name(record.test))
            _copy(record.test, new / test)
            record = replace(record, lacks=(*record.lacks, *_masked(new / test)))
            record = replace(
                record, test=test, own_data=(*record.own_data, f"your test {test.name}")
            )
        for name, path in (extras or {}).items():
            copy_without_folders(path, new / name)
        _write_texts(new, record, list(extras or ()))
        written = {str(path.relative_to(new)) for path in new.rglob("*")}
    for name in earlier - written:
        if (folder / name).is_file():
            (folder / name).unlink()


def write_others(folder: Path, others: Sequence[tuple[Case, Failure]]) -> None:
    """Writes each of the other failures as a file with a RUN line, which makes it a SOURCE."""
    for number, (case, failure) in enumerate(others, 1):
        command = one_line(shell([case.command.tool, "%s", *case.command.flags]))
        header = public(f"// {one_line(headline(failure))}\n// RUN: {command} -o %t\n")
        copy_without_folders(case.program, path := process.lasting_scratch() / "other.mlir")
        write_atomically(
            folder / "others" / f"{number}.mlir",
            header.encode(errors="replace") + path.read_bytes(),
        )


def _public(record: Record) -> Record:
    if failure := record.failure:
        failure = replace(
            failure,
            message=public(failure.message),
            excerpt=public(failure.excerpt),
            operation=failure.operation and public(failure.operation),
        )
    return replace(
        record,
        failure=failure,
        banner=public(record.banner),
        origins=tuple(map(public, record.origins)),
        notes=tuple(map(public, record.notes)),
    )


def _with_ir(record: Record, case: ToolCase, new: Path, scratch: Path) -> Record:
    call = case.call and spelled(case.call, scratch)
    if call and isinstance(build := call.reference, Build) and build.toolchain:
        call = replace(call, reference=replace(build, toolchain=public(build.toolchain)))
    if call and isinstance(finite := call.reference, Finite) and isinstance(finite.beside, Build):
        call = replace(call, reference=Finite())
    case = replace(case, call=call and replace(call, launcher=call.launcher.mapping(without_user)))
    names, lacks = _names(case), []
    for path, name in names.items():
        inside = {f"{name}/{inner}": file for inner, file in files_in(path).items()}
        for stored, file in inside.items() if path.is_dir() else [(name, path)]:
            lacks += _copy_unless_secret(file.name, file, new / stored)
    copy_without_folders(case.program, new / case.stored_name)
    case = steps.with_each_path(case, lambda path: names.get(path, path.name))
    if case.model:
        _copy(case.model, model := (new / case.stored_name).with_suffix(case.model.suffix))
        case = replace(case, model=model)
    return replace(record, case=replace(case, program=new / case.stored_name), lacks=tuple(lacks))


def _with_script(record: Record, case: ScriptCase, new: Path) -> Record:
    ours = {*WRITTEN_UP, case.stored_name, *([FILES] if record.test else [])}
    # They stay beside the script unless one has the name of one of ours.
    home = new / FILES if any(name.partition("/")[0] in ours for name, _ in case.files) else new
    lacks, files = [], []
    for name, path in case.files:
        lacks += (withheld := _copy_unless_secret(name, path, home / name))
        files += [] if withheld else [(name, home / name)]
    _copy(case.program, program := new / case.stored_name)
    for path in [program, *(path for name, path in files if name.endswith(".py"))]:
        lacks += _masked(path)
    withheld = [f"the file {name}" for name, _ in case.files if name not in dict(files)]
    case = ScriptCase(program, tuple(map(without_user, case.arguments)), tuple(files))
    own_data = tuple(each for each in record.own_data if each not in withheld)
    return replace(record, case=case, lacks=tuple(lacks), own_data=own_data)


def _masked(script: Path) -> list[str]:
    """Takes what is private out of the file, and gives a sentence if there was any."""
    text = script.read_bytes().decode(errors="surrogateescape")
    if "\0" in text or (masked := without_user(text)) == text:
        return []
    script.write_bytes(masked.encode(errors="surrogateescape"))
    return [f"In {script.name}, a home folder, a user name or a secret was masked."]


def _copy_unless_secret(name: str, source: Path, target: Path) -> list[str]:
    """Gives a sentence on the file if it was left out."""
    if is_credential(name, source):
        return [f"The case lacks {name}, which is hidden or holds a secret. Supply your own."]
    _copy(source, target)
    return []


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)
    target.chmod(target.stat().st_mode | 0o200)


def _write_texts(folder: Path, record: Record, extras: list[str]) -> None:
    texts = {
        "issue.md": issue_text(record, folder, extras),
        **replay_files(record),
        CASE_FILE: case_file.dumps(record),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", errors="backslashreplace")
    (folder / "repro.sh").chmod(0o755)


def _names(case: ToolCase) -> dict[Path, str]:
    """Where in the folder each file that the case reads belongs."""
    names: dict[Path, str] = {}
    run = command_of(case.call or Call())
    for flag, subfolder in ((INPUT, "inputs"), (EXPECTED, "expected")):
        for index, value in enumerate(run.values(flag)):
            for path in files_read(Command(RUNTIME, (f"{flag}={value}",))):
                names.setdefault(
                    path, f"{subfolder}/{index}{_plain_name(Path(path.suffix or '.'))}"
                )
    for path in paths_read(case):
        name = f"{FILES}/{_plain_name(path)}"
        names.setdefault(
            path, f"{FILES}/{len(names)}-{_plain_name(path)}" if name in names.values() else name
        )
    return {path: name for path, name in names.items() if path.exists()}


def _plain_name(path: Path) -> str:
    """The file's name, in characters that every shell and file system takes."""
    return _UNUSUAL_IN_A_NAME.sub("_", path.name)
