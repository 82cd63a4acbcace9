"""Opening the files that a user names, without ever holding a model in memory."""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from triage import process
from triage.errors import TriageError

BYTECODE_MAGIC = b"ML\xefR"
STDIN = "-"

_HEAD = 1 << 16
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


@contextmanager
def opened(name: str) -> Iterator[BinaryIO]:
    """The named file, or stdin for `-`."""
    if name == STDIN:
        if sys.stdin is None or sys.stdin.isatty():
            raise TriageError("No input was named, and nothing is piped in.", "Name a file.")
        yield sys.stdin.buffer
        return
    try:
        stream = Path(name).open("rb")  # noqa: SIM115
    except FileNotFoundError as error:
        raise TriageError(f"{name} does not exist.", "Check the path.") from error
    except IsADirectoryError as error:
        raise TriageError(f"{name} is a folder.", "Name a file in it.") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise TriageError(f"Cannot read {name}: {cause}.", "Check the path.") from error
    with stream:
        yield stream


def program_file(name: str) -> Path:
    """A file of MLIR text or bytecode that can be read many times. Pipes are saved to scratch."""
    with opened(name) as stream:
        path = Path(name).absolute()
        if name == STDIN or not path.is_file() or path.is_relative_to("/dev"):
            head = stream.read(_HEAD)
            _check(head, name)
            path = new_program(head)
            with path.open("ab") as copy:
                shutil.copyfileobj(stream, copy)
        else:
            _check(stream.read(_HEAD), name)
    return path


def new_program(content: bytes) -> Path:
    """Saves MLIR text or bytecode in a scratch folder, with the suffix that fits it."""
    suffix = ".mlirbc" if content.startswith(BYTECODE_MAGIC) else ".mlir"
    path = process.lasting_scratch() / f"input{suffix}"
    path.write_bytes(content)
    return path


def _check(head: bytes, name: str) -> None:
    if name == STDIN and not head.strip():
        raise TriageError("No input was named, and stdin is empty.", "Name the .mlir file.")
    label = "The input on stdin" if name == STDIN else name
    if not head.strip() and len(head) < _HEAD:
        raise TriageError(f"{label} is empty.", "Check the step that wrote it.")
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise TriageError(
            f"{label} is UTF-16, which MLIR's tools cannot read.", "Save it as UTF-8."
        )
    if not head.startswith(BYTECODE_MAGIC) and _CONTROL_BYTE.search(head):
        raise TriageError(
            f"{label} is a binary file, not MLIR text or bytecode.",
            "Name the .mlir or .mlirbc file; import a model first, as with iree-import-onnx.",
        )
