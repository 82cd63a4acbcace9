"""What every kind of SOURCE is read into, and how the files that it names are opened."""

import re
import shutil
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from reducers.brackets import is_balanced
from reducers.mlir.weights import read_without_weights
from triage.core.case import Script, ToolCase
from triage.core.outcome import Failure
from triage.execution.gate import STRANGER, Trust
from triage.projects.interface import Project
from triage.projects.mlir_driver import BYTECODE_MAGIC
from triage.projects.releases import VersionClues
from triage.projects.table import project_importing, project_of
from triage.sources.scripts.workspace import imports_in, text_of
from triage.sources.text.versions import VersionRole
from triage.system import process
from triage.system.errors import TriageError
from triage.system.files import STDIN, opened

if TYPE_CHECKING:  # Slow to import, and a typed command needs none of it.
    from triage.sources.commands.steps import PastedCommand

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
        raise TriageError(f"{label} is UTF-16, which MLIR cannot read.", "Save it as UTF-8.")
    if not head.startswith(BYTECODE_MAGIC) and _CONTROL_BYTE.search(head):
        raise TriageError(
            f"{label} is a binary file, not MLIR text or bytecode.",
            "Name the .mlir or .mlirbc file; import a model first, as with iree-import-onnx.",
        )


@dataclass(frozen=True)
class Source:
    """The cases that a report, a test or a command gives, and what else it tells."""

    cases: tuple[ToolCase, ...] = ()
    """What may fail, the likeliest first."""
    required: int | None = None
    """How many of them must pass before nothing is said to fail. None: all."""
    is_shown_failing: bool = False
    """Whether a failure is pasted right under the commands of those."""
    flags: tuple["PastedCommand", ...] = ()
    """The flags that a report names outside its commands, to add or to leave out."""
    controls: tuple[ToolCase, ...] = ()
    """What the report says works."""
    claimed: tuple[Failure, ...] = ()
    version: VersionClues | None = None
    """What a report tells of its release. None: use the toolchain at hand."""
    versions: Mapping[str, VersionRole] = field(default_factory=dict)
    """Every version that a report names, and how."""
    words: str = ""
    """The report's text outside its IR and its logged errors, to look for our errors in."""
    quotes: tuple[str, ...] = ()
    """Phrases that the report quotes, which are a claim if the tool has such a message."""
    spare_ir: tuple[str, ...] = ()
    """All the report's blocks of IR and aliases, from which a block may be completed."""
    broken_install: str | None = None
    """What is wrong with the reporter's installation, and its cure."""
    typed_tool: str | None = None
    """The tool as the user typed it, path and all."""
    script: Script | None = None
    avoided: Callable[[], "Source"] | None = None
    """Gives the source of a failure that was got around in reading this one."""
    fetched: tuple[Path, ...] = ()
    """The files that the report's links and archives gave."""
    notes: tuple[str, ...] = ()
    """What was assumed, repaired or left out while reading."""
    incomplete: tuple[str, ...] = ()
    """The notes on what the cases lack of the reporter's. With any, a pass proves nothing."""
    missing: str | None = None
    """Why there is nothing to run, and what to ask the reporter for."""
    name: str = "case"
    """A file-name stem for what we write."""
    origin: str = ""
    """The file name or URL that was read."""
    is_test: bool = False
    """Whether its cases are the lines of one test, which passes only if each of them does."""
    is_filed: bool = False
    """Whether it is a thread of a tracker, which wants a reply and not a new issue."""
    trust: Trust = STRANGER
    """Who it came from."""
    folder: Path | None = None
    """The case folder, if the source is one."""

    @property
    def required_cases(self) -> tuple[ToolCase, ...]:
        return self.cases[: self.required]

    @property
    def tool(self) -> str:
        """The tool that decides the toolchain: as it was typed, else that of the likeliest case."""
        return self.typed_tool or next((case.command.tool for case in self.cases), "")

    @property
    def project(self) -> Project:
        """That of its tool, else that of the packages which its script imports."""
        if self.script and not self.cases:
            return project_importing(name for name, _ in imports_in(text_of(self.script.path)))
        return project_of(self.tool)
