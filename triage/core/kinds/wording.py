"""A failure in words, for the terminal and the issue alike."""

import re
from pathlib import PurePath

from triage.core.failure.messages import operator_in, split_printed_op
from triage.core.failure.model import Failure
from triage.core.failure.stacks import is_named, label_of, own_stack, telling_frames
from triage.core.kinds.table import kind_of
from triage.system.privacy import without_folders

_LONGEST_MESSAGE = 200
_LONGEST_STACK = 12


def sentence(text: str) -> str:
    """The text with a full stop, unless it has one."""
    return text if text.endswith((".", "?")) else f"{text}."


def detail(failure: Failure) -> str:
    """The message, else the function that it died in, else the pass that it was stuck in."""
    if kind_of(failure).is_runaway:
        return f"in {failure.pass_name}" if failure.pass_name else ""
    if message := without_folders(split_printed_op(failure.message)[0]):
        message = message.replace(
            "'torch.operator'", f"'{operator_in(failure) or 'torch.operator'}'"
        )
        return message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}..."
    frames = list(filter(is_named, telling_frames(failure)[:1]))
    return f"in {re.sub(r'^mlir::(iree_compiler::)?(IREE::)?', '', frames[0])}" if frames else ""


def headline(failure: Failure) -> str:
    """The failure in one line."""
    if failure.message and not kind_of(failure).noun:
        return detail(failure)
    what, more = kind_of(failure).what_happened(failure), detail(failure)
    return f"{what}{' ' if more.startswith('in ') else ': '}{more}" if more else what


def stack_lines(failure: Failure) -> list[str]:
    """The frames from where it died, down to the pass that was running."""
    lines: list[str] = []
    for frame in own_stack(failure):
        name = label_of(frame)
        if frame.offset is not None and not is_named(name):
            name = f"{frame.module}+{frame.offset:#x}"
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
