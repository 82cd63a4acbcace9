"""A failure in words, for the terminal and the issue alike."""

import re
from pathlib import PurePath

from triage.failure.masking import split_printed_op
from triage.failure.model import RUNAWAYS, Cause, Failure, Kind, Stage
from triage.failure.names import short_name
from triage.kinds.signature import is_own, telling_frames

_LONGEST_MESSAGE = 200
_LONGEST_STACK = 12
_FOLDERS = re.compile(r"(?<![\w.:/-])(?:[A-Za-z]:)?/(?:[^\s/:'\"`,;()<>=]+/)+")
_WHAT = {
    Kind.DIAGNOSTIC: "error",
    Kind.LINK: "link failure",
    Kind.OUT_OF_MEMORY: "out of memory",
    Kind.STATUS: "error",
    Kind.WRONG_RESULT: "wrong result",
    Kind.IMPORT: "import error",
    Kind.ODR: "duplicate definition",
    Kind.BUILD: "build error",
}


def without_folders(text: str) -> str:
    """Absolute paths cut to their last part: they say nothing to a reader, and name the user."""
    return _FOLDERS.sub("", text)


def sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."


def what_happened(failure: Failure) -> str:
    """Such as `run-time crash (SIGSEGV)`."""
    what = _WHAT.get(failure.kind, failure.kind.value)
    if failure.kind is Kind.CRASH:
        how = "stack overflow" if failure.cause is Cause.STACK_OVERFLOW else failure.signal
        what += f" ({how})" if how and not failure.message else ""
    if failure.stage is Stage.RUN and failure.kind is not Kind.WRONG_RESULT:
        return f"run-time {what}"
    return what


def detail(failure: Failure) -> str:
    """The message, else the function that it died in, else the pass that it was stuck in."""
    if failure.kind in RUNAWAYS:
        return f"in {failure.pass_name}" if failure.pass_name else ""
    if message := without_folders(split_printed_op(failure.message)[0]):
        return message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}..."
    frames = telling_frames(failure)
    return f"in {re.sub(r'^mlir::(iree_compiler::)?(IREE::)?', '', frames[0])}" if frames else ""


def headline(failure: Failure) -> str:
    if failure.kind is Kind.NOT_STARTED or (failure.kind is Kind.EXCEPTION and failure.message):
        return detail(failure)
    what, more = what_happened(failure), detail(failure)
    return f"{what}{' ' if more.startswith('in ') else ': '}{more}" if more else what


def stack_lines(failure: Failure) -> list[str]:
    """The frames from where it died, down to the pass that was running."""
    lines: list[str] = []
    for frame in filter(is_own, failure.frames):
        name = short_name(frame.function or "")
        place = (
            f" {PurePath(frame.file or '').name}:{frame.line}"
            if frame.line and frame.file not in (None, "-")
            else ""
        )
        is_pass = name.endswith("::runOnOperation")
        if len(lines) < _LONGEST_STACK or is_pass:
            lines.append(f"#{frame.index} {name}{place}")
        if is_pass:
            break
    return lines
