"""The commands that show a case's failure, for a shell, for lit and for the issue."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from triage import host
from triage.execution import same_call
from triage.failure.model import Stage
from triage.folder.record import Record
from triage.model.case import COMPILER, RUNTIME, Command, Reference
from triage.projects.flag_roles import Mention, Role, rewritten
from triage.projects.iree.devices import device_for
from triage.report.templating import shell
from triage.scripts.obstacles import is_from_tvmscript

# Stand-ins that quoting leaves alone, for what a shell or lit must expand.
_PROGRAM, _HERE, _OUTPUT = "@PROGRAM@", "@HERE@", "@OUTPUT@"
_PYTHON = "python3"


def output_name(command: Command) -> str:
    return (
        "out.vmfb" if command.tool == COMPILER and not command.has("--compile-to") else "out.mlir"
    )


def steps(record: Record, program: str, output: str) -> list[list[str]]:
    """Each exits non-zero if it fails; the one that hangs or grows has a limit."""
    case = record.case
    commands = [case.compile.argv(program, output)]
    if case.is_script:
        is_hushed = record.failure and is_from_tvmscript(record.failure)
        commands[0][:1] = ["env", "TVM_BACKTRACE=1", _PYTHON] if is_hushed else [_PYTHON]
    if case.run:
        commands.append(_run_step(case.compile, case.run, output))
    limiting = ["timeout", str(math.ceil(record.limits.seconds))] if record.limits.seconds else []
    limiting += host.limiting_memory(record.limits.memory) if record.limits.memory else []
    failing = -1 if record.failure and record.failure.stage is Stage.RUN else 0
    commands[failing] = limiting + commands[failing]
    return commands


def reference_steps(reference: Reference, run: Command, program: str) -> list[list[str]]:
    call = same_call(reference.run, run)
    output = "reference.vmfb"
    return [reference.compile.argv(program, output), _run_step(reference.compile, call, output)]


def for_shell(record: Record) -> list[str]:
    """To run in the case folder, with `$out` set to a scratch folder."""
    if record.test:
        return [f"! ./{shell([str(record.test), record.case.program.name])}"]
    if record.case.is_script:  # In a copy, since it may write where it runs.
        return ['cp -R . "$out"', f'(cd "$out" && {_script_line(record)})']
    output = f"{_OUTPUT}/{output_name(record.case.compile)}"
    return [
        shell(w).replace(_OUTPUT, '"$out"') for w in steps(record, record.case.program.name, output)
    ]


def for_lit(record: Record, *, embedded: bool) -> list[str]:
    if record.case.is_script and not record.test:
        return [f"cp -R '%S/.' '%t' && cd '%t' && {_script_line(record).replace('%', '%%')}"]
    program = _PROGRAM if embedded else f"{_HERE}/{record.case.program.name}"
    if record.test:
        commands = [["not", f"{_HERE}/{record.test}", f"{_HERE}/{record.case.program.name}"]]
    else:
        commands = steps(with_each_path(record, lambda path: f"{_HERE}/{path}"), program, _OUTPUT)
    lines = (shell(words).replace("%", "%%") for words in commands)
    # Quoted, since the folder's path may have spaces.
    lines = (re.sub(rf"(?<!\S)[^\s']*{_HERE}[^\s']*", r"'\g<0>'", line) for line in lines)
    return [
        line.replace(_PROGRAM, "'%s'").replace(_HERE, "%S").replace(_OUTPUT, "'%t'")
        for line in lines
    ]


def _script_line(record: Record) -> str:
    return shell(steps(record, record.case.program.name, "")[0])


def with_each_path(record: Record, change: Callable[[Path], str]) -> Record:
    """With `change`'s answer in place of each path that a flag reads."""

    def place(mention: Mention) -> str:
        return change(Path(mention.text)) if mention.role is Role.READS else mention.text

    return replace(record, case=record.case.with_commands(lambda each: rewritten(each, place)))


def _run_step(compiled_with: Command, run: Command, module: str) -> list[str]:
    device = f"--device={device_for(compiled_with, run)}"
    return [RUNTIME, f"--module={module}", device, *run.without("--device").flags]
