"""The commands that show a case's failure, for a shell, for lit and for the issue."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from triage.failure.model import Stage
from triage.folder.record import FILES, Record
from triage.host.table import HOST
from triage.model.call import Build, Call, Finite
from triage.model.case import Case, ScriptCase, ToolCase
from triage.model.command import Command
from triage.projects.case_paths import commands_of, with_commands
from triage.projects.flag_roles import Mention, Role, rewritten
from triage.projects.iree.calls import on_build
from triage.projects.iree.devices import run_step
from triage.projects.iree.tools import makes_module
from triage.projects.table import project_importing
from triage.report.templating import shell
from triage.runner import MODULE
from triage.scripts.obstacles import is_from_tvmscript
from triage.scripts.workspace import imports_of

# Stand-ins that quoting leaves alone, for what a shell or lit must expand.
_PROGRAM, _HERE, _OUTPUT = "@PROGRAM@", "@HERE@", "@OUTPUT@"
_PYTHON = "python3"
_ALL_ELEMENTS = "--output_max_element_count=1000000000"


def output_name(command: Command) -> str:
    return MODULE if makes_module(command) else "out.mlir"


def steps(record: Record, program: str, output: str) -> list[list[str]]:
    """The words of each step. Each exits non-zero if it fails; one that runs away has a limit."""
    case = record.case
    commands = [case.argv(program, output)]
    if isinstance(case, ScriptCase):
        needed = project_importing(name for name, _ in imports_of(case)).variables
        is_hushed = needed and record.failure and is_from_tvmscript(record.failure)
        commands[0][:1] = (
            ["env", *map("=".join, needed.items()), _PYTHON] if is_hushed else [_PYTHON]
        )
    if case.call:
        commands.append(_run_words(case.command, case.call, output))
    elif case.checks:
        commands.append([case.checks.tool, program, "--input-file", output, *case.checks.flags])
    limiting = ["timeout", str(math.ceil(record.limits.seconds))] if record.limits.seconds else []
    limiting += HOST.limiting_memory(record.limits.memory) if record.limits.memory else []
    if seconds := record.limits.cpu_seconds:
        limiting += ["sh", "-c", f'ulimit -t {math.ceil(seconds)} && exec "$@"', "sh"]
    failing = -1 if record.failure and record.failure.stage is Stage.RUN else 0
    commands[failing] = limiting + commands[failing]
    return commands


def reference_steps(call: Call | None, program: str) -> list[list[str]]:
    """The steps that give the right results, if the reference is a build."""
    if not call or not isinstance(build := call.reference, Build):
        return []
    output = "reference.vmfb"
    return [
        build.compile.argv(program, output),
        _run_words(build.compile, on_build(call, build), output),
    ]


def for_shell(record: Record) -> list[str]:
    """The lines to run in the case folder, with `$out` set to a scratch folder."""
    case, name = record.case, record.case.program.name
    if record.test:
        tested = case.model.name if isinstance(case, ToolCase) and case.model else name
        return [f"! ./{shell([str(record.test), tested])}"]
    if isinstance(case, ScriptCase):  # In a copy, since it may write where it runs.
        is_moved = any(path != case.program.parent / inner for inner, path in case.files)
        copying = f'cp -RL {FILES}/. {name} "$out"' if is_moved else 'cp -RL . "$out"'
        return [copying, f'(cd "$out" && {shell(steps(record, name, "")[0])})']
    output = f"{_OUTPUT}/{output_name(case.command)}"
    lines = list(map(shell, steps(record, name, output)))
    # Before 3.12 a NaN matches any number.
    if case.call and (_must_be_finite(case) or record.expects_nan is not None):
        printing = [
            *_run_words(case.command, replace(case.call, expect=None), output),
            _ALL_ELEMENTS,
        ]
        grep = "grep -iE '[=[ -](nan|inf)'" if _must_be_finite(case) else "grep -i '[=[ -]nan'"
        lines.append(f"{'' if record.expects_nan else '! '}{shell(printing)} | {grep}")
    return [line.replace(_OUTPUT, '"$out"') for line in lines]


def _must_be_finite(case: Case) -> bool:
    return case.call is not None and isinstance(case.call.reference, Finite)


def fits_lit(record: Record) -> bool:
    """Whether each step can be a RUN line. Otherwise the lit test runs `repro.sh`."""
    words = (word for each in commands_of(record.case) for word in each.flags)
    is_plain = all(word.isprintable() and "RUN:" not in word for word in words)
    return (
        is_plain
        and isinstance(record.case, ToolCase)
        and not record.test
        and record.expects_nan is None
        and not _must_be_finite(record.case)
    )


def for_lit(record: Record, repeats: int, *, embedded: bool) -> list[str]:
    """The RUN lines. The program is `embedded` in the test, or else lies beside it."""
    if not fits_lit(record):
        return ["sh '%S/repro.sh'"]
    program = _PROGRAM if embedded else f"{_HERE}/{record.case.program.name}"
    case = with_each_path(record.case, lambda path: f"{_HERE}/{path}")
    lines = (
        shell(words).replace("%", "%%")
        for words in steps(replace(record, case=case), program, _OUTPUT)
    )
    # Quoted, since the folder's path may have spaces.
    lines = (re.sub(rf"(?<!\S)[^\s']*{_HERE}[^\s']*", r"'\g<0>'", line) for line in lines)
    return [
        line.replace(_PROGRAM, "'%s'").replace(_HERE, "%S").replace(_OUTPUT, "'%t'")
        for line in lines
    ] * repeats


def with_each_path(case: Case, change: Callable[[Path], str]) -> Any:
    """The case with `change`'s answer in place of each path that a flag reads."""

    def place(mention: Mention) -> str:
        return change(Path(mention.text)) if mention.role is Role.READS else mention.text

    return with_commands(case, lambda command: rewritten(command, place))


def _run_words(compiled_with: Command, call: Call, module: str) -> list[str]:
    step = run_step(compiled_with, call, module)
    return [*call.launcher.prefix, step.tool, *step.flags]
