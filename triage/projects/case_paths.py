"""The commands of a case, and the paths in them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import overload

from triage.core.call import Approximate, Build, Call
from triage.core.case import Case, ScriptCase, ToolCase
from triage.core.command import Command
from triage.projects.flag_roles import files_read
from triage.projects.iree.calls import call_of, command_of
from triage.projects.iree.tools import RUNTIME


def commands_of(case: Case) -> list[Command]:
    """Every command that the case runs, those of its reference included."""
    commands: list[Command] = []
    with_commands(case, lambda command: commands.append(command) or command)  # type: ignore[func-returns-value]
    return commands


@overload
def with_commands(case: ToolCase, change: Callable[[Command], Command]) -> ToolCase: ...
@overload
def with_commands(case: Case, change: Callable[[Command], Command]) -> Case: ...
def with_commands(case: Case, change: Callable[[Command], Command]) -> Case:
    """The case with `change` applied to each of its commands. A script has none."""
    if isinstance(case, ScriptCase):
        return case
    return replace(
        case,
        before=tuple(map(change, case.before)),
        command=change(case.command),
        call=case.call and _changed(case.call, change),
    )


def _changed(call: Call, change: Callable[[Command], Command]) -> Call:
    new, build = call_of(change(Command(RUNTIME, command_of(call).flags))), call.reference
    if isinstance(call.expect, Approximate) and new.expect:
        new = replace(new, expect=Approximate(new.expect.values))
    if isinstance(build, Build):
        command = change(build.compile)
        build = Build(command, change(Command(RUNTIME, build.run_flags)).flags, build.toolchain)
    before = tuple(_changed(each, change) for each in call.before)
    return replace(
        call,
        function=new.function,
        inputs=new.inputs,
        expect=new.expect,
        flags=new.flags,
        reference=build,
        before=before,
    )


def paths_read(case: Case) -> list[Path]:
    """The files and folders that the case's flags read."""
    return list(dict.fromkeys(path for each in commands_of(case) for path in files_read(each)))
