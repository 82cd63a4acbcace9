"""Opening the files that a user names, without ever holding a model in memory."""

import re
import shutil
from codecs import BOM_UTF8
from pathlib import Path

from reducers.brackets import is_balanced
from reducers.mlir.weights import read_without_weights
from triage.projects.mlir_driver import BYTECODE_MAGIC
from triage.system import process
from triage.system.errors import TriageError
from triage.system.files import STDIN, opened

_HEAD = 1 << 16
_CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


def program_file(name: str) -> Path:
    """A file of MLIR text or bytecode that can be read many times. Pipes are saved to scratch."""
    with opened(name) as stream:
        path = Path(name).absolute()
        _check(head := stream.read(_HEAD), name)
        is_pipe = name == STDIN or not path.is_file() or path.is_relative_to("/dev")
        if is_pipe or head.startswith(BOM_UTF8):  # MLIR's parser refuses a byte order mark.
            copied = new_program(head.removeprefix(BOM_UTF8))
            path = copied if is_pipe else copied.rename(copied.with_name(path.name))
            with path.open("ab") as copy:
                shutil.copyfileobj(stream, copy)
    return path


def is_cut_short(program: Path) -> bool:
    """Whether the file is text that ends inside a bracket."""
    text = read_without_weights(program)
    is_text = not text.startswith(BYTECODE_MAGIC.decode("latin-1"))
    return is_text and not is_balanced(re.sub(r"(?m)(?:^|\s)//.*", "", text))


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
