"""Answers go to stdout; progress and complaints go to stderr."""

import errno
import json
import re
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from triage.errors import TriageError
from triage.progress import Progress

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
    print(json.dumps({"schema": SCHEMA, **answer}, indent=2))


def complain(error: TriageError | OSError) -> None:
    if isinstance(error, OSError):
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        error = TriageError(
            f"{error.filename or 'A file'}: {error.strerror or error}.",
            f"{'Free some space' if full else 'Check the path and its permissions'} and try again.",
        )
    err.print(Text.assemble(("error: ", "bold red"), inert(str(error))))


@contextmanager
def progress() -> Iterator[Progress]:
    """One live line on a terminal; elsewhere plain lines, at most one a second."""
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
