"""The likely cause of a known failure and what to do next. The knowledge is in advice.toml."""

import functools
import re
import shlex
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from triage.core.outcome import Failure


@dataclass(frozen=True)
class Advice:
    """The likely cause of a failure, and what to do about it."""

    cause: str
    next_step: str


def advice_for(failure: Failure) -> Advice | None:
    """The advice of the first entry that covers `failure`, with its names filled in."""
    if not (entry := next(_entries_covering(failure), None)):
        return None
    # The paths are a stranger's, and the user may paste them into a shell.
    paths = [f"./{file}" if file.startswith("-") else file for file in failure.files]
    values = {
        "symbol": next(iter(failure.symbols), "the symbol"),
        "file": next(iter(failure.files), "the file"),
        "files": shlex.join(paths) or "LIBRARY",
    }
    return Advice(*(Template(entry[key]).substitute(values) for key in ("cause", "next_step")))


def refusal_in(failure: Failure) -> Advice | None:
    """The advice for an error with which the compiler means to refuse a program."""
    refusals = (entry for entry in _entries_covering(failure) if entry.get("is_refusal"))
    return next((Advice(entry["cause"], entry["next_step"]) for entry in refusals), None)


def _entries_covering(failure: Failure) -> Iterator[dict[str, Any]]:
    for entry in _table()["advice"]:
        fields = dict(entry["when"])
        pattern = fields.pop("message", "")
        is_same_kind = all(getattr(failure, name) == value for name, value in fields.items())
        if is_same_kind and re.search(pattern, failure.message):
            yield entry


@functools.cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
