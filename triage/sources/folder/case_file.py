"""case.toml. Every format that was ever released must stay readable: see docs/case-format.md."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
import tomli  # Compiled, and five times as fast as tomllib on a large corpus.
import tomli_w
from msgspec import Meta, Struct, field

from triage.core import case as cases
from triage.core.blame import Blame, RootCause
from triage.core.case import Build, Case, Command, Ending, Finite, Framework, Reference, Tolerance
from triage.core.failure.stacks import frame_labelled, own_frames
from triage.core.kinds.table import KINDS, signature_of
from triage.core.outcome import Failure
from triage.projects.iree.calls import call_of, command_of
from triage.projects.iree.tools import RUNTIME
from triage.sources.folder.record import CASE_FILE, FILES, Difference, Record, is_moved
from triage.system.errors import TriageError
from triage.system.process import Limits

FORMAT = 1
_MOST_FRAMES = 24
# TOML holds only Unicode, so each byte of a name that is not UTF-8 is a private-use character.
_BYTES_AS_TEXT = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
_TEXT_AS_BYTES = {text: byte for byte, text in _BYTES_AS_TEXT.items()}

_T = TypeVar("_T")
_Words = Annotated[tuple[str, ...], Meta(min_length=1)]


class _Table(Struct, frozen=True, omit_defaults=True):
    """A table of the file, which lacks the keys that have their default."""


class _Reference(_Table, frozen=True):
    name: str | None = None
    compile: _Words | None = None
    run: _Words | None = None
    toolchain: str | None = None


class _Limits(_Table, frozen=True):
    seconds: int | float | None = None
    cpu_seconds: int | float | None = None
    memory: int | None = None


class _Reduction(_Table, frozen=True):
    job: str = ""
    finished: bool | None = None
    ops_before: int | None = None
    ops_after: int | None = None
    size: tuple[int, ...] = ()


class _CaseFile(_Table, frozen=True, kw_only=True):
    format: int
    program: str
    model: str | None = None
    before: tuple[_Words, ...] = ()
    compile: _Words
    run: _Words | None = None
    finite: bool = False
    runner: tuple[str, ...] = ()
    ends: Ending = Ending.SUCCESS
    checks: _Words | None = None
    checks_output: bool = True
    checks_errors: bool = False
    files: tuple[str, ...] = ()
    files_in: str = ""
    toolchain: str
    banner: str = ""
    origins: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    own_data: tuple[str, ...] = ()
    newest: tuple[str, str] | None = None
    is_filed: bool = False
    differences: tuple[Difference, ...] = ()
    reference: _Reference | None = None
    limits: _Limits = _Limits()
    tolerance: Tolerance = Tolerance()
    failure: dict[str, Any] = field(default_factory=dict)
    blame: dict[str, Any] = field(default_factory=dict)
    reduction: _Reduction = _Reduction()
    targets: dict[str, str] = field(default_factory=dict)
    releases: dict[str, str] = field(default_factory=dict)


# The keys that are fields of the record too, with the same name and type.
_TEXTS = ("notes", "needs", "doubts", "lacks", "own_data", "origins", "toolchain", "banner")
_SAME_FIELDS = (*_TEXTS, "differences", "newest", "is_filed", "tolerance", "targets", "releases")
# The fields of these classes that are stored. No others are read.
_STORED_FIELDS = {
    Failure: "stage kind cause signal message operation culprit pass_name symbols excerpt",
    Blame: "phase dispatch op introduced_by lines pass_name model_ops first_wrong",
    RootCause: "pass_name reason op nature",
}


def dumps(record: Record) -> str:
    """The text of case.toml. The paths in `record`'s flags must be relative to the folder."""
    case, failure, cause = record.case, record.failure, record.blame.cause
    stored = _CaseFile(
        format=FORMAT,
        program=case.program.name,
        model=case.model.name if case.model else None,
        finite=bool(case.call and isinstance(case.call.reference, Finite)),
        compile=_words(case.command),
        run=_words(command_of(case.call)) if case.call else None,
        runner=case.call.launcher.prefix if case.call else (),
        before=tuple(map(_words, case.before)),
        ends=case.ends,
        checks=(case.checks.tool, *case.checks.flags) if case.checks else None,
        checks_output=not case.checks or case.checks.sees_output,
        checks_errors=bool(case.checks and case.checks.sees_errors),
        files=tuple(name for name, _ in case.files),
        files_in=FILES if is_moved(case) else "",
        reference=_reference_table(case.call.reference) if case.call else None,
        limits=_copy(record.limits, _Limits),
        failure=_failure_table(failure, record.rate) if failure else {},
        blame=_table(record.blame) | {"cause": cause and _table(cause)},
        reduction=_copy(record, _Reduction),
        **{name: getattr(record, name) for name in _SAME_FIELDS},
    )
    table = _without_blanks(msgspec.to_builtins(stored))
    return tomli_w.dumps(table, multiline_strings=True).translate(_BYTES_AS_TEXT)


def load(folder: Path) -> Record:
    """The folder's record as it is written: the paths in its flags are relative, and unchecked."""
    path = folder / CASE_FILE
    try:
        table = tomli.loads(path.read_text(encoding="utf-8-sig"))
        if isinstance(table.get("format"), int) and table["format"] > FORMAT:
            raise TriageError(f"{path} is from a newer iree-triage.", "Upgrade iree-triage.")
        return _record(msgspec.convert(table, _CaseFile), folder)
    except FileNotFoundError as error:
        raise TriageError(
            f"{folder} is not a case folder: it has no {CASE_FILE}.", "Name a report or a command."
        ) from error
    except (ValueError, msgspec.ValidationError) as error:
        raise TriageError(f"{path} is damaged: {error}.", "Restore it, or reduce again.") from error


def _copy(value: object, table: type[_T]) -> _T:
    return msgspec.convert(value, table, from_attributes=True)


def _without_blanks(stored: Any) -> Any:
    if isinstance(stored, dict):
        cleaned = {key: _without_blanks(value) for key, value in stored.items()}
        return {key: value for key, value in cleaned.items() if value not in (None, "", (), {})}
    return tuple(map(_without_blanks, stored)) if isinstance(stored, tuple) else stored


def _words(command: Command) -> tuple[str, ...]:
    return command.tool, *command.flags


def _command(words: Sequence[str]) -> Command:
    return Command(words[0], tuple(word.translate(_TEXT_AS_BYTES) for word in words[1:]))


def _reference_table(reference: Reference | None) -> _Reference | None:
    if isinstance(reference, Finite):
        return _reference_table(reference.beside)
    if isinstance(reference, Build):
        run = (RUNTIME, *reference.run_flags)
        return _Reference(None, _words(reference.compile), run, reference.toolchain)
    return _Reference(reference.name) if reference else None


def _reference(stored: _Reference) -> Build | Framework:
    if stored.name:
        return Framework(stored.name)
    if not (stored.compile and stored.run):
        raise ValueError("the reference lacks a command")
    return Build(_command(stored.compile), call_of(_command(stored.run)).flags, stored.toolchain)


def _key(field_name: str) -> str:
    return "pass" if field_name == "pass_name" else field_name


def _table(value: Any) -> dict[str, Any]:
    return {_key(name): getattr(value, name) for name in _STORED_FIELDS[type(value)].split()}


def _from_table(table: Any, of: type[_T], **defaults: object) -> _T:
    table, names = msgspec.convert(table, dict[str, Any]), _STORED_FIELDS[of].split()
    return msgspec.convert(defaults | {n: table[_key(n)] for n in names if _key(n) in table}, of)


def _failure_table(failure: Failure, rate: tuple[int, int] | None) -> dict[str, Any]:
    signature, frames = str(signature_of(failure)), tuple(own_frames(failure)[:_MOST_FRAMES])
    return _table(failure) | {"signature": signature, "frames": frames, "rate": rate}


def _failure(table: dict[str, Any]) -> Failure:
    if (failure := _from_table(table, Failure)).kind not in KINDS:
        raise ValueError(f"{failure.kind!r} is no kind of failure")
    labels = msgspec.convert(table.get("frames", ()), tuple[str, ...])
    frames = tuple(frame_labelled(index, label) for index, label in enumerate(labels))
    return replace(failure, kind=KINDS[failure.kind].name, frames=frames)


def _case(stored: _CaseFile, folder: Path) -> Case:
    program, command = folder / stored.program, _command(stored.compile)
    if command.tool == cases.PYTHON:
        names = (name.translate(_TEXT_AS_BYTES) for name in stored.files)
        files = tuple((name, folder / stored.files_in / name) for name in names)
        return cases.ScriptCase(program, command.flags, files)
    other = _reference(stored.reference) if stored.reference else None
    reference = Finite(other) if stored.finite else other
    call = replace(call_of(_command(stored.run)), reference=reference) if stored.run else None
    model = folder / Path(stored.model).name if stored.model else None
    call = call and replace(call, launcher=replace(call.launcher, prefix=stored.runner))
    sees = stored.checks_output, stored.checks_errors
    checks = cases.FileCheck(_command(stored.checks).flags, *sees) if stored.checks else None
    case = cases.ToolCase(program, command, call, checks, model=model)
    return replace(case, before=tuple(map(_command, stored.before)), ends=stored.ends)


def _record(stored: _CaseFile, folder: Path) -> Record:
    fields = msgspec.structs.asdict
    cause = _from_table(table, RootCause, op=None) if (table := stored.blame.get("cause")) else None
    return Record(
        _case(stored, folder),
        _failure(stored.failure) if stored.failure else None,
        limits=Limits(**fields(stored.limits)),
        rate=msgspec.convert(stored.failure.get("rate"), tuple[int, int] | None),
        blame=replace(_from_table(stored.blame, Blame), cause=cause),
        **{**fields(stored.reduction), "finished": bool(stored.reduction.finished)},
        **{name: getattr(stored, name) for name in _SAME_FIELDS},
    )
