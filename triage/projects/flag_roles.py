"""Which flags read files, write files or load code, and the paths in a case's commands."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any, overload

from triage.core.case import Approximate, Build, Call, Case, Command, ScriptCase, ToolCase
from triage.projects.iree.calls import call_of, command_of
from triage.projects.iree.tools import RUNTIME
from triage.system.files import table_of

_PATH_IN = {
    "path": re.compile(r"^(.+)", re.DOTALL),
    "opaque": re.compile(r"^(.+)", re.DOTALL),
    "scoped": re.compile(r"^(?:[^=/]*=)?(.+)", re.DOTALL),
    "list": re.compile(r"(?:^|,)(?:[^=/,]*=)?([^,]+)"),
    "symbol": re.compile(r"^(.+?)(?:@\w+)?$", re.DOTALL),
    "tensor": re.compile(r"^(?:[^=@+*]*=(?!\+[\d.]+(?:[\s,]|$)))?[@+*](.+)", re.DOTALL),
}
_PASS_OPTION = re.compile(r"""(?<![\w-])([\w-]+)\s*=\s*["'{]?""")
_OPTION_VALUE = re.compile(r"""[^\s"'{}()]*""")
_ROOT = r"[/\\]|[A-Za-z]:" if sys.platform == "win32" else "/"
_OUTWARD_PATH = re.compile(rf"(?<![\w.-])(?:{_ROOT}|\.\.(?![\w.]))")
_STREAMS = ("-", "/dev/null", "/dev/stdout", "/dev/stderr")
EXPORTED = "exported-{}.irpa"
"""Our name for a parameter archive that the compile step writes, and that a flag then reads."""
_IS_EXPORTED = re.compile(EXPORTED.format(r"\d+")).fullmatch
_READS_PARAMETERS = re.compile(r"parameter|^paths$")


class Role(StrEnum):
    """What a flag does with the path in its value."""

    EXECUTES = "executes"
    WRITES = "writes"
    READS = "reads"


@dataclass(frozen=True)
class PathInFlag:
    """A path, or a program to run, at `flag[start:end]`."""

    role: Role
    text: str
    start: int
    end: int


@lru_cache(maxsize=4096)
def _entry(name: str, *, option: bool = False) -> tuple[Role, str] | None:
    for role, forms in table_of(__file__).items():
        for form, patterns in forms.items():
            if (form == "options") == option and any(fnmatchcase(name, p) for p in patterns):
                return Role(role), form
    return None


def role_of(flag: str) -> Role | None:
    """The role that the flag has by its name alone."""
    entry = _entry(flag.partition("=")[0].lstrip("-"))
    return entry[0] if entry else None


def mentions(flag: str) -> list[PathInFlag]:
    """The paths and programs in a flag's value, those in pass options included."""
    name, _, value = flag.partition("=")
    if entry := _entry(name.lstrip("-")):
        return list(_find(name, *entry, value, len(name) + 1))
    found: list[PathInFlag] = []
    for option in _PASS_OPTION.finditer(flag, len(name) + 1):
        entry = _entry(option[1], option=True)
        if entry and not (found and option.start() < found[-1].end):
            paths = _OPTION_VALUE.findall(flag, option.end(), option.end() + 4096)[0]
            named = list(_find(option[1], entry[0], "list", paths, option.end()))
            if not named and entry[0] is Role.EXECUTES:
                # More quotes, braces or spaces may stand before the program's name.
                named = [PathInFlag(Role.EXECUTES, "", option.end(), option.end())]
            found += named
    return found


def _find(name: str, role: Role, form: str, value: str, offset: int) -> Iterator[PathInFlag]:
    for match in _PATH_IN[form].finditer(value):
        if role is not Role.WRITES or match[1] not in _STREAMS:
            # An exported archive exists only in the scratch folder, as does all that is written.
            is_ours = _IS_EXPORTED(match[1]) and _READS_PARAMETERS.search(name)
            start, end = offset + match.start(1), offset + match.end(1)
            yield PathInFlag(Role.WRITES if is_ours else role, match[1], start, end)


def rewritten(command: Command, change: Callable[[PathInFlag], str]) -> Command:
    """The command with `change`'s answer in place of each path."""
    flags = []
    for flag in command.flags:
        for mention in reversed(mentions(flag)):
            flag = flag[: mention.start] + change(mention) + flag[mention.end :]
        flags.append(flag)
    return replace(command, flags=tuple(flags))


def files_read(command: Command) -> list[Path]:
    """The files and folders that the flags read, each once, whether or not they exist."""
    found = (m for flag in command.flags for m in mentions(flag) if m.role is Role.READS)
    return list(dict.fromkeys(Path(mention.text) for mention in found))


def with_paths(command: Command, mapping: Mapping[Path, str]) -> Command:
    """The command reading `mapping[path]` wherever it read `path`."""
    return rewritten(
        command, lambda m: mapping.get(Path(m.text), m.text) if m.role is Role.READS else m.text
    )


def anchored(command: Command, folder: Path) -> Command:
    """The command as if run in `folder`: it reads absolute paths and writes bare names."""

    def place(mention: PathInFlag) -> str:
        if mention.role is Role.WRITES:
            return bare_name(mention.text)
        path = folder.absolute() / Path(mention.text)
        # A program may be named without a path, to be looked up on PATH.
        return str(path) if mention.role is Role.READS or is_file(path) else mention.text

    return rewritten(command, place)


def bare_name(path: str) -> str:
    """The last part of a POSIX or Windows path."""
    name = PureWindowsPath(path).name
    return name if name.strip(".") else "output"


def leaves_its_folder(text: str) -> bool:
    """Whether an absolute path or `..` is anywhere in `text`."""
    return _OUTWARD_PATH.search(text) is not None


def is_file(path: Path) -> bool:
    """Like `Path.is_file`, but false too for a name that the system refuses."""
    try:
        return path.is_file()
    except OSError:
        return False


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


def with_each_path(case: Any, change: Callable[[Path], str | Path]) -> Any:
    """The case with `change`'s answer in place of each path that a flag reads."""
    moves = {path: str(change(path)) for path in paths_read(case)}
    return with_commands(case, lambda command: with_paths(command, moves))


def paths_read(case: Case) -> list[Path]:
    """The files and folders that the case's flags read."""
    return list(dict.fromkeys(path for each in commands_of(case) for path in files_read(each)))
