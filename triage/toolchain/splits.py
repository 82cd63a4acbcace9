"""The parts of a file that an optimizer reads one by one."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from triage.model.command import Command

SPLIT = "--split-input-file"


def splits_of(program: Path, command: Command) -> list[bytes]:
    """The text of each part. There are none unless the command splits its input."""
    if not command.has(SPLIT):
        return []
    marker = re.escape((command.value(SPLIT) or "// -----").encode())
    return re.split(marker + rb"(?!-)", program.read_bytes())


def split_at(splits: Sequence[bytes], line: int) -> int:
    """The index of the part that has this line of the whole file."""
    ends = accumulate(text.count(b"\n") for text in splits[:-1])
    return sum(end < line for end in ends)
