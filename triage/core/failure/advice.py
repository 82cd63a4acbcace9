"""The likely cause of a known failure and what to do next. The knowledge is in advice.toml."""

import functools
import re
import shlex
import tomllib
from dataclasses import dataclass
from pathlib import Path
from string import Template

from triage.core.failure.model import Cause, Failure, Kind, Stage

TABLE = Path(__file__).with_name("advice.toml")


@dataclass(frozen=True)
class Advice:
    """The likely cause of a failure, and what to do about it."""

    cause: str
    next_step: str


@dataclass(frozen=True)
class _Entry:
    advice: Advice
    kind: Kind
    cause: Cause | None
    stage: Stage | None
    message: re.Pattern[str]
    is_refusal: bool

    def covers(self, failure: Failure) -> bool:
        return (
            failure.kind is self.kind
            and self.cause in (None, failure.cause)
            and self.stage in (None, failure.stage)
            and self.message.search(failure.message) is not None
        )


def advice_for(failure: Failure) -> Advice | None:
    """The advice of the first entry that covers `failure`, with its names filled in."""
    entry = next((entry for entry in _entries() if entry.covers(failure)), None)
    if entry is None:
        return None
    # The paths are a stranger's, and the user may paste them into a shell.
    paths = [f"./{file}" if file.startswith("-") else file for file in failure.files]
    values = {
        "symbol": next(iter(failure.symbols), "the symbol"),
        "file": next(iter(failure.files), "the file"),
        "files": shlex.join(paths) or "LIBRARY",
    }
    cause, next_step = (Template(text) for text in (entry.advice.cause, entry.advice.next_step))
    return Advice(cause.substitute(values), next_step.substitute(values))


def refusal_in(failure: Failure) -> Advice | None:
    """The advice for an error with which the compiler means to refuse a program."""
    return next((e.advice for e in _entries() if e.is_refusal and e.covers(failure)), None)


@functools.cache
def _entries() -> tuple[_Entry, ...]:
    return tuple(
        _Entry(
            Advice(entry["cause"], entry["next_step"]),
            Kind(entry["when"]["kind"]),
            Cause(entry["when"]["cause"]) if "cause" in entry["when"] else None,
            Stage(entry["when"]["stage"]) if "stage" in entry["when"] else None,
            re.compile(entry["when"].get("message", "")),
            entry.get("is_refusal", False),
        )
        for entry in tomllib.loads(TABLE.read_text(encoding="utf-8"))["advice"]
    )
