"""An .mlir file that says how it is run: by `// RUN:` lines, or as a crash reproducer."""

import mmap
import re
from dataclasses import replace
from pathlib import Path

from triage.case import Command
from triage.errors import TriageError
from triage.intake import pipes
from triage.intake.attachments import Attachments
from triage.intake.candidates import Candidate
from triage.intake.cases import make_cases
from triage.intake.contents import Contents
from triage.intake.document import Document
from triage.intake.source import Source
from triage.intake.steps import KNOWN_OPTIMIZERS, Step, find_steps

_ANY_OPTIMIZER = r"\w[\w-]{0,60}"
_TELLING = re.compile(
    rb"//[^\r\n]{0,20}?(?:RUN:|configuration:|iree-|CHECK)(?:\\\r?\n|[^\r\n])*+"
    rb"|mlir_reproducer: \{[^\n]*+(?:\n[^\n]*+){0,4}"
)


def read_test(program: Path, label: str, run: Command | None, *, allow_exec: bool) -> Source:
    """The file may have come from a report, so its commands get no more trust than a report's."""
    text = _telling_lines(program)
    attachments = Attachments(program.parent)
    commands = re.sub(r"%[Sp]/", "", re.sub(r"(?m)^//\s*CHECK.*", "", text))
    optimizers = _ANY_OPTIMIZER if allow_exec else KNOWN_OPTIMIZERS
    steps = pipes.joined(find_steps(Document(commands), attachments.text_of, optimizers))
    if all(step.is_run for step in steps):
        if not (command := pipes.reproducer_command(text)):
            raise _no_command(label, has_run_lines="RUN:" in text)
        steps = [Step(0, 0, command)]
    steps = [step if step.is_run else replace(step, input=None) for step in steps]
    contents = Contents(steps, [Candidate(label, text, program)])
    return make_cases(contents, attachments, run, allow_exec=allow_exec)


def _telling_lines(program: Path) -> str:
    """The rest may be gigabytes of weights."""
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        lines: list[bytes] = _TELLING.findall(data)
    return b"\n".join(lines).decode(errors="replace").replace("\r", "") + "\n"


def _no_command(label: str, *, has_run_lines: bool) -> TriageError:
    cause = f"{label} is IR with no command: it has no `// RUN:` line and no reproducer pipeline."
    if has_run_lines:
        cause = f"No `// RUN:` line of {label} calls iree-compile or a known MLIR *-opt tool."
    return TriageError(
        cause,
        f"Put the command that fails after `--`, as in: -- iree-compile {label} "
        "--iree-hal-target-backends=llvm-cpu",
    )
