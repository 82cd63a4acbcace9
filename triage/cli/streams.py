"""Standard streams that outlast a closed pipe or a full disk."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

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
