"""The pass that first makes an op."""

import re
from contextlib import closing
from pathlib import Path

from triage import process
from triage.failure.model import Failure
from triage.model.command import Command
from triage.pinpoint.dumps import dumps_of
from triage.runner import Runner

_QUOTED_OP = re.compile(r"'([a-z]\w*\.[\w.]+)'")


def op_named_by(failure: Failure) -> str | None:
    found = _QUOTED_OP.search(failure.message)
    return found[1] if found else None


def first_maker(runner: Runner, program: Path, command: Command, op: str) -> str | None:
    """The first pass after which the IR holds `op`. The compiler is stopped there."""
    command = command.setting("--mlir-print-ir-after-all", "--mlir-print-ir-after-change")
    wanted = f'"{op}"('
    with process.scratch() as folder, closing(dumps_of(runner, program, command, folder)) as dumps:
        holding = (dump for dump in dumps if any(wanted in line for line in dump.lines))
        return next((dump.pass_name for dump in holding), None)
