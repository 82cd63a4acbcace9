"""case.toml. Every format that was ever released must stay readable: see docs/case-format.md."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import tomli  # Compiled, and five times as fast as tomllib on a large corpus.
import tomli_w

from triage.errors import TriageError
from triage.failure.model import Cause, Failure, Frame, Kind, Stage
from triage.folder.record import CASE_FILE, Record
from triage.kinds.signature import Signature, own_frames
from triage.model.blame import Blame
from triage.model.case import Case, Command, Reference
from triage.model.tolerance import Tolerance
from triage.process import Limits

FORMAT = 1
_MOST_FRAMES = 24
T = TypeVar("T")


def dumps(record: Record) -> str:
    """The paths in `record` must already be relative to the folder."""
    case, reference, blame = record.case, record.case.reference, record.blame
    table = {
        "format": FORMAT,
        "program": case.program.name,
        "compile": _words(case.compile),
        "run": _words(case.run),
        "files": [name for name, _ in case.files],
        "toolchain": record.toolchain,
        "banner": record.banner,
        "origins": record.origins,
        "notes": record.notes,
        "reference": reference
        and {
            "compile": _words(reference.compile),
            "run": _words(reference.run),
            "toolchain": reference.toolchain,
        },
        "limits": {"seconds": record.limits.seconds, "memory": record.limits.memory},
        "tolerance": {"rtol": record.tolerance.rtol, "atol": record.tolerance.atol},
        "failure": record.failure and {**_failure_table(record.failure), "rate": record.rate},
        "blame": {**asdict(blame), "pass_name": None, "pass": blame.pass_name},
        "reduction": {
            "job": record.job,
            "finished": record.finished,
            "ops_before": record.ops_before,
            "ops_after": record.ops_after,
        },
        "targets": record.targets,
        "releases": record.releases,
    }
    return tomli_w.dumps(_without_blanks(table), multiline_strings=True)


def load(folder: Path) -> Record:
    """As it is written: the paths in its flags are relative, and not yet checked."""
    path = folder / CASE_FILE
    try:
        table = tomli.loads(path.read_text(encoding="utf-8-sig"))
        if _take(table, "format", int, required=True) > FORMAT:
            raise TriageError(f"{path} is from a newer iree-triage.", "Upgrade iree-triage.")
        return _record(table, folder)
    except FileNotFoundError as error:
        raise TriageError(
            f"{folder} is not a case folder: it has no {CASE_FILE}.", "Name a report or a command."
        ) from error
    except (ValueError, TypeError) as error:
        raise TriageError(f"{path} is damaged: {error}.", "Restore it, or reduce again.") from error


def _words(command: Command | None) -> list[str] | None:
    return [command.tool, *command.flags] if command else None


def _failure_table(failure: Failure) -> dict[str, object]:
    return {
        "stage": failure.stage.value,
        "kind": failure.kind.value,
        "cause": failure.cause and failure.cause.value,
        "signal": failure.signal,
        "message": failure.message,
        "operation": failure.operation,
        "pass": failure.pass_name,
        "symbols": failure.symbols,
        "signature": str(Signature.of(failure)),
        "excerpt": failure.excerpt,
        "frames": own_frames(failure)[:_MOST_FRAMES],
    }


def _without_blanks(table: Mapping[str, Any]) -> dict[str, Any]:
    cleaned = {k: _without_blanks(v) if isinstance(v, Mapping) else v for k, v in table.items()}
    return {key: value for key, value in cleaned.items() if value not in (None, "", (), [], {})}


def _take(table: Mapping[str, Any], key: str, kind: type[T], *, required: bool = False) -> Any:
    value = table.get(key)
    if value is None and required:
        raise ValueError(f"{key} is missing")
    if not isinstance(value, (int, float) if kind is float else kind) and value is not None:
        raise ValueError(f"{key} is not of type {kind.__name__}")
    return value


def _items(table: Mapping[str, Any], key: str, kind: type[T]) -> tuple[T, ...]:
    items = _take(table, key, list) or ()
    if not all(isinstance(item, kind) for item in items):
        raise ValueError(f"{key} is not a list of {kind.__name__}")
    return tuple(items)


def _section(table: Mapping[str, Any], key: str) -> dict[str, Any]:
    return _take(table, key, dict) or {}


def _command(table: Mapping[str, Any], key: str) -> Command:
    if not (words := _items(table, key, str)):
        raise ValueError(f"{key} is missing")
    return Command(words[0], words[1:])


def _record(table: Mapping[str, Any], folder: Path) -> Record:
    failure, blame, limits, tolerance, reduction = (
        _section(table, key) for key in ("failure", "blame", "limits", "tolerance", "reduction")
    )
    rate = _items(failure, "rate", int)
    return Record(
        case=_case(table, folder),
        failure=_failure(failure) if failure else None,
        toolchain=_take(table, "toolchain", str, required=True),
        banner=_take(table, "banner", str) or "",
        limits=Limits(_take(limits, "seconds", float), _take(limits, "memory", int)),
        tolerance=Tolerance(_take(tolerance, "rtol", float), _take(tolerance, "atol", float)),
        rate=(rate[0], rate[1]) if len(rate) == 2 else None,
        origins=_items(table, "origins", str),
        job=_take(reduction, "job", str) or "",
        finished=bool(_take(reduction, "finished", bool)),
        ops_before=_take(reduction, "ops_before", int),
        ops_after=_take(reduction, "ops_after", int),
        blame=_blame(blame),
        targets={name: str(result) for name, result in _section(table, "targets").items()},
        releases={name: str(result) for name, result in _section(table, "releases").items()},
        notes=_items(table, "notes", str),
    )


def _blame(table: Mapping[str, Any]) -> Blame:
    keys = ("phase", "dispatch", "pass", "op", "introduced_by")
    phase, dispatch, pass_name, op, maker = (_take(table, key, str) for key in keys)
    return Blame(phase, dispatch, pass_name, op, maker, _items(table, "lines", int))


def _case(table: Mapping[str, Any], folder: Path) -> Case:
    reference = None
    if other := _section(table, "reference"):
        toolchain = _take(other, "toolchain", str)
        reference = Reference(_command(other, "compile"), _command(other, "run"), toolchain)
    return Case(
        folder / _take(table, "program", str, required=True),
        _command(table, "compile"),
        _command(table, "run") if "run" in table else None,
        reference,
        files=tuple((name, folder / name) for name in _items(table, "files", str)),
    )


def _failure(table: Mapping[str, Any]) -> Failure:
    names = _items(table, "frames", str)
    return Failure(
        Stage(_take(table, "stage", str, required=True)),
        Kind(_take(table, "kind", str, required=True)),
        _take(table, "message", str) or "",
        Cause(table["cause"]) if "cause" in table else None,
        _take(table, "signal", str),
        tuple(Frame(index, function=name) for index, name in enumerate(names)),
        _take(table, "pass", str),
        operation=_take(table, "operation", str),
        symbols=_items(table, "symbols", str),
        excerpt=_take(table, "excerpt", str) or "",
    )
