"""Answers go to stdout, and progress and complaints to stderr. Both outlast a closed pipe."""

import io
import json
import logging
import os
import re
import sys
import textwrap
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

import msgspec
import typer

from triage.system.errors import TriageError
from triage.system.process import as_fault
from triage.system.progress import Progress

_AS_AFTER_SIGPIPE = 141


class _Stream(io.FileIO):
    """Notes the first write that fails, and drops it and all that follow."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        if not self.error:
            try:
                return super().write(data)
            except OSError as error:
                self.error = error
        return len(data)


def _guarded(stream: TextIO) -> tuple[TextIO, _Stream]:
    raw = _Stream(stream.fileno(), "w", closefd=False)
    if sys.platform == "win32" and stream.isatty():  # The console takes no bytes, and never fails.
        return stream, raw
    # A terminal may know only ASCII.
    text = io.TextIOWrapper(
        io.BufferedWriter(raw), stream.encoding, "backslashreplace", line_buffering=True
    )
    return text, raw


@contextmanager
def guarded_streams() -> Iterator[None]:
    """Gives an answer that could not be printed an exit status that no verdict has."""
    if not (sys.stdout and sys.stderr):
        yield
        return
    (sys.stdout, answers), (sys.stderr, _) = _guarded(sys.stdout), _guarded(sys.stderr)
    try:
        yield
    finally:
        sys.stdout.flush()
        if isinstance(answers.error, BrokenPipeError):
            sys.exit(_AS_AFTER_SIGPIPE)
        if answers.error:
            cause = f"The answer could not be written: {answers.error.strerror}."
            print(f"error: {cause} Free some space, or send it elsewhere.", file=sys.stderr)
            sys.exit(2)


_log = logging.getLogger(__name__)
SCHEMA = 1
_PLAIN_LINE_SECONDS = 1.0
_LONGEST_LAST_CELL = 160
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

_STYLES: dict[str, dict[str, Any]] = {
    "bold": {"bold": True},
    "dim": {"dim": True},
    **{color: {"fg": color} for color in ("red", "green", "yellow", "cyan")},
}


def inert(text: str) -> str:
    """`text` without anything that a terminal would obey."""
    return _CONTROL_CHARACTER.sub("\ufffd", text)


def styled(text: str, style: str = "") -> str:
    """`text`, made inert, in a style such as `bold red`. `typer.echo` drops it off a terminal."""
    settings = {key: value for word in style.split() for key, value in _STYLES[word].items()}
    is_plain = not settings or os.environ.get("NO_COLOR")
    return inert(text) if is_plain else typer.style(inert(text), **settings)


def say(text: str = "", style: str = "") -> None:
    _echo(styled(text, style))


def _echo(text: str) -> None:
    typer.echo(text, sys.stdout)  # Given no stream, typer writes UTF-8 to an ASCII terminal.


def say_table(rows: Sequence[Sequence[str | tuple[str, str]]]) -> None:
    """Prints the rows in columns, the last cut short if need be. A cell may come with a style."""
    pairs = [[(each, "") if isinstance(each, str) else each for each in row] for row in rows]
    cells = [[(" ".join(text.split()), style) for text, style in row] for row in pairs]
    widths = [max(len(text) for text, _ in column) for column in zip(*cells, strict=True)]
    for *row, (last, style) in cells:
        padded = (styled(t.ljust(width), own) for (t, own), width in zip(row, widths, strict=False))
        last = textwrap.shorten(last, _LONGEST_LAST_CELL, placeholder=" ...")
        _echo("  ".join([*padded, styled(last, style)]).rstrip())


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
    typer.echo(styled("error: ", "bold red") + inert(str(error)), sys.stderr)


@contextmanager
def progress() -> Iterator[Progress]:
    """One live line on a terminal; elsewhere plain lines, at most one a second."""
    if _log.isEnabledFor(logging.DEBUG):
        yield lambda text: _log.debug("stage: %s", text)
        return
    if sys.stderr and sys.stderr.isatty():
        from rich.console import Console  # Slow to import.
        from rich.text import Text

        with Console(stderr=True).status("") as status:
            yield lambda text: status.update(Text(inert(text)))
        return
    printed = float("-inf")

    def print_line(text: str) -> None:
        nonlocal printed
        if time.monotonic() - printed >= _PLAIN_LINE_SECONDS:
            printed = time.monotonic()
            print(inert(text), file=sys.stderr, flush=True)

    yield print_line
