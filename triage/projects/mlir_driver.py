"""The flags that every MLIR tool has, and the parts of a file that one reads separately."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from triage.core.case import Command

BYTECODE_MAGIC = b"ML\xefR"
GENERIC = "--mlir-print-op-generic"
LOCATIONS = "--mlir-print-debuginfo"
SINGLE_THREADED = "--mlir-disable-threading"
WITHOUT_WEIGHTS = (
    "--mlir-elide-elementsattrs-if-larger=16",
    "--mlir-elide-resource-strings-if-larger=64",
)
ENVIRONMENT = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
NEEDED_TO_PARSE = re.compile(
    r"--(?:allow-unregistered-dialect|load-dialect-plugin|\w+-(?:load-)?plugin|irdl-file"
    r"|no-implicit-module|split-input-file)(?:=|$)"
)


SPLIT, VERIFY_DIAGNOSTICS = "--split-input-file", "--verify-diagnostics"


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
