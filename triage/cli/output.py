"""Answers go to stdout; progress and complaints go to stderr."""

import json
import logging
import re
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import msgspec
from rich.console import Console
from rich.text import Text

from triage.errors import TriageError
from triage.process import as_fault
from triage.progress import Progress

_log = logging.getLogger(__name__)
SCHEMA = 1
_PLAIN_LINE_SECONDS = 1.0
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

# No markup: much of what we print is a stranger's text.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def inert(text: str) -> str:
    """`text` without anything that a terminal would obey."""
    return _CONTROL_CHARACTER.sub("\ufffd", text)


def say(text: str = "", style: str = "") -> None:
    out.print(Text(inert(text), style))


def print_json(answer: Mapping[str, object]) -> None:
    """Prints the one object of `--json`. Dataclasses and paths may stand in it."""
    print(json.dumps(msgspec.to_builtins({"schema": SCHEMA, **answer}, enc_hook=str), indent=2))


def complain(error: TriageError | OSError) -> None:
    """Prints the cause and the next step."""
    if isinstance(error, OSError):
        error = as_fault(error) or TriageError(
            f"{error.filename or 'A file'}: {error.strerror or error}.",
            "Check the path and its permissions and try again.",
        )
    err.print(Text.assemble(("error: ", "bold red"), inert(str(error))))


@contextmanager
def progress() -> Iterator[Progress]:
    """One live line on a terminal; elsewhere plain lines, at most one a second."""
    if _log.isEnabledFor(logging.DEBUG):
        yield lambda text: _log.debug("stage: %s", text)
        return
    if err.is_terminal:
        with err.status("") as status:
            yield lambda text: status.update(Text(inert(text)))
        return
    printed = float("-inf")

    def print_line(text: str) -> None:
        nonlocal printed
        if time.monotonic() - printed >= _PLAIN_LINE_SECONDS:
            printed = time.monotonic()
            print(inert(text), file=sys.stderr, flush=True)

    yield print_line
