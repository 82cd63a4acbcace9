"""The gate out: writes a case folder, which is made to be posted.

Every file of a case is written here, and all change together. A field of the record is written
only if a table below says how, so a new one stays private until someone has thought about it.
"""

import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from triage.core.case import Build, Call, Case, Command, Finite, ScriptCase, ToolCase
from triage.core.kinds.table import headline
from triage.core.outcome import Failure
from triage.corpus.shipping import files_in
from triage.execution.runtime.values import spelled
from triage.projects.flag_roles import files_read, paths_read, with_each_path
from triage.projects.iree import calls, tools
from triage.report import issue, steps
from triage.report.templating import one_line, render, shell
from triage.sources.folder import case_file
from triage.sources.folder.record import FILES, OTHERS, WRITTEN_UP, Record, is_moved, our_files
from triage.system import process
from triage.system.errors import TriageError
from triage.system.host.table import HOST
from triage.system.privacy import copy_without_folders, is_credential, public, without_user

_UNUSUAL_IN_A_NAME = re.compile(r"[^A-Za-z0-9_.+ -]")
# In MLIR's strings, `\3A` is a colon.
_DIRECTIVE = re.compile(
    rb"(RUN|(?:RE)?DEFINE|XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|COM|CHECK[\w-]*):(?=.*\")"
)


_Posting = Mapping[str, Callable[[Any], Any]]
"""For each field that may be posted, what makes its value fit for that."""


def _as_it_is(value: Any) -> Any:
    return value


def _public(value: Any) -> Any:
    """The value with no path, user name or secret in any text within it."""
    if type(value) is str:
        return public(value)
    if isinstance(value, tuple):
        return tuple(map(_public, value))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(value, **{f.name: _public(getattr(value, f.name)) for f in fields(value)})
    return value


def _only(table: _Posting, value: Any) -> Any:
    """Builds a dataclass anew from the fields in `table`. The others get their defaults."""
    return value and type(value)(**{key: post(getattr(value, key)) for key, post in table.items()})


def _posted_failure(failure: Failure | None) -> Failure | None:
    texts = ("message", "excerpt", "operation")
    return failure and replace(failure, **{key: _public(getattr(failure, key)) for key in texts})


# What is learned of the original model is posted without its names and its lines.
_FIRST_WRONG = {
    **dict.fromkeys(("op", "reason", "explanation", "max_error"), _public),
    "errors": lambda errors: tuple(replace(each, name="") for each in errors),
}
POSTED_OF_BLAME: _Posting = {
    **dict.fromkeys(("phase", "dispatch", "pass_name", "op", "introduced_by", "lines"), _public),
    **dict.fromkeys(("cause", "source", "suspects", "source_notes"), _public),
    "diff": _public,  # `reduce` takes it from the reduced case alone.
    "first_wrong": partial(_only, _FIRST_WRONG),
}
POSTED: _Posting = {
    # The functions below copy the files of the case and of the test.
    **dict.fromkeys(("case", "test", "limits", "tolerance", "rate", "size"), _as_it_is),
    **dict.fromkeys(("job", "finished", "ops_before", "ops_after", "is_filed"), _as_it_is),
    **dict.fromkeys(("targets", "releases", "newest", "differences", "expects_nan"), _as_it_is),
    **dict.fromkeys(("toolchain", "banner", "notes", "needs", "doubts"), _public),
    **dict.fromkeys(("lacks", "own_data"), _public),
    "origins": lambda origins: tuple(public(each) for each in origins if "://" in each),
    "failure": _posted_failure,
    "blame": partial(_only, POSTED_OF_BLAME),
}


def write_case(
    folder: Path,
    record: Record,
    extras: Mapping[str, Path] | None = None,
    others: Sequence[tuple[Case, Failure]] = (),
) -> None:
    """Copies in the files that `record` names. `extras` are more files of IR, by new name.

    `others` are the cases of other failures, which hold none of the user's names or values.
    """
    earlier: set[str] = set()
    with suppress(TriageError):
        earlier = our_files(case_file.load(folder), folder)
    with process.staged(folder) as new, process.scratch() as scratch:
        record = _only(POSTED, record)
        if isinstance(record.case, ScriptCase):
            record = _with_script(record, record.case, new)
        else:
            record = _with_ir(record, record.case, new, scratch)
        if record.test:
            test = Path(FILES, _plain_name(record.test))
            _copy(record.test, new / test)
            lacks = (*record.lacks, *_masked(new / test))
            own_data = (*record.own_data, f"your test {test.name}")
            record = replace(record, test=test, lacks=lacks, own_data=own_data)
        for name, path in (extras or {}).items():
            _copy_ir(path, new / name)
        for number, (case, failure) in enumerate(others, 1):
            _write_other(new / OTHERS / f"{number}.mlir", case, failure)
        if others:
            held = f"the ops and shapes of more of your program, in {OTHERS}/"
            record = replace(record, own_data=(*record.own_data, held))
        _write_texts(new, record, list(extras or ()))
        written = {str(path.relative_to(new)) for path in new.rglob("*")}
    for name in earlier - written:
        if (folder / name).is_file():
            (folder / name).unlink()


def _copy_ir(source: Path, target: Path) -> None:
    """Copies IR, so that no string in it is a directive to lit or FileCheck."""
    copy_without_folders(source, target)
    if target.suffix == ".mlir":
        lines = target.read_bytes().splitlines(keepends=True)
        is_comment = re.compile(rb"\s*//").match
        escaped = (each if is_comment(each) else _DIRECTIVE.sub(rb"\1\\3A", each) for each in lines)
        target.write_bytes(b"".join(escaped))


def _write_other(path: Path, case: Case, failure: Failure) -> None:
    """Writes the case with a RUN line, which makes it a SOURCE."""
    command = one_line(shell([case.command.tool, "%s", *case.command.flags]))
    header = public(f"// RUN: {command} -o %t\n// END.\n// {one_line(headline(failure))}\n")
    path.parent.mkdir(exist_ok=True)
    _copy_ir(case.program, path)
    path.write_bytes(header.encode(errors="replace") + path.read_bytes())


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
            is_tensor = not stored.startswith(FILES)  # The runtime has read it as one.
            lacks += _copy_unless_secret(stored if is_tensor else file.name, file, new / stored)
    copy_without_folders(case.program, new / case.stored_name)
    case = with_each_path(case, lambda path: names.get(path, path.name))
    if case.model:
        _copy(case.model, model := (new / case.stored_name).with_suffix(case.model.suffix))
        case = replace(case, model=model)
    case = replace(case, program=new / case.stored_name)
    return replace(record, case=case, lacks=tuple(lacks))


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
    """Writes the issue, the record, and the files that show the failure without us."""
    repeats = record.rate[1] if record.rate else 1
    ir = issue.short_text(record.case.program) if steps.fits_lit(record) else None
    run_lines = steps.for_lit(record, repeats, embedded=bool(ir))
    title = issue.title(record)
    script = partial(render, title=title, repeats=repeats, is_timed=record.limits.seconds)
    needed, major = steps.compilers_of(record), record.toolchain.partition(".")[0]
    texts = {
        "issue.md": issue.issue_text(record, folder, extras),
        "case.toml": case_file.dumps(record),
        "test.mlir": render("test.mlir", steps=run_lines, ir=ir),
        "lit.cfg.py": render("lit.cfg.py"),
        "repro.sh": script("repro.sh", steps=steps.for_shell(record), tools=needed, major=major),
    }
    if not HOST.has_shell:
        moved = FILES if is_moved(record.case) else None
        texts["repro.cmd"] = script("repro.cmd", steps=steps.for_windows(record), moved=moved)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", errors="backslashreplace")
    (folder / "repro.sh").chmod(0o755)


def _names(case: ToolCase) -> dict[Path, str]:
    """Where in the folder each file that the case reads belongs."""
    names: dict[Path, str] = {}
    run = calls.command_of(case.call or Call())
    for flag, subfolder in ((calls.INPUT, "inputs"), (calls.EXPECTED, "expected")):
        for index, value in enumerate(run.values(flag)):
            for path in files_read(Command(tools.RUNTIME, (f"{flag}={value}",))):
                suffix = _UNUSUAL_IN_A_NAME.sub("_", path.suffix)
                names.setdefault(path, f"{subfolder}/{index}{suffix}")
    for path in paths_read(case):
        name, numbered = f"{FILES}/{_plain_name(path)}", f"{FILES}/{len(names)}-{_plain_name(path)}"
        names.setdefault(path, numbered if name in names.values() else name)
    return {path: name for path, name in names.items() if path.exists()}


def _plain_name(path: Path) -> str:
    """The file's name, in characters that every shell and file system takes."""
    return _UNUSUAL_IN_A_NAME.sub("_", path.name)
