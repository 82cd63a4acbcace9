"""Makes a stranger's command fit to run: what it may load, read and write."""

import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from triage.core.command import Command, flag_name
from triage.projects.flag_roles import (
    Mention,
    Role,
    bare_name,
    files_read,
    is_file,
    leaves_its_folder,
    mentions,
    rewritten,
    role_of,
)
from triage.projects.iree.calls import EXPECTED, INPUT, MODULE_FLAGS
from triage.projects.iree.tools import MODULE_RUNNERS
from triage.sources.ir_reach import reach_of
from triage.system.errors import NeedsConsentError

FindFile = Callable[[str], Path | None]

_IF_TRUSTED = "If you trust it, pass --allow-exec."
_FLAG_NAME = re.compile(r"--?\w[\w.+-]*")
_READS_NO_IR = re.compile(r"parameter|bitcode|-object")
_STOCK_LINKERS = re.compile(r"(?:iree-lld|ld\.lld|lld|lld-link|ld|wasm-ld)(?:-\d+|\.exe)?")
_DRIVER_FOLDERS = ("_dylib_path", "_search_path")
_CHECK_FLAGS = re.compile(
    r"--(?:check-prefix(?:es)?|comment-prefixes|implicit-check-not|match-full-lines"
    r"|strict-whitespace|enable-var-scope|allow-empty|allow-unused-prefixes|D\w+)"
)


@dataclass(frozen=True)
class Confined:
    """A command that is safe to run, with notes on what was changed and what it now lacks."""

    command: Command
    notes: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()


def confine(command: Command, find: FindFile, *, allow_exec: bool) -> Confined:
    """`command` reading only what `find` gives, and writing only to the scratch folder."""

    def place(mention: Mention) -> str:
        if mention.role is Role.WRITES:
            return bare_name(mention.text)
        found = mention.text and find(mention.text)
        if mention.role is Role.EXECUTES:
            return str(found or mention.text)
        return str(found)

    kept, notes, lacks = [], [], []
    for flag in command.flags:
        if _is_stock(flag) and not (allow_exec and _is_installed(flag.partition("=")[2])):
            notes.append(f"Left out {flag_name(flag)}: the toolchain brings its own.")
        elif reason := _is_of_another_machine(flag, find, allow_exec=allow_exec):
            notes.append(f"Left out {flag_name(flag)}: {reason}.")
        elif problem := _problem(flag, find, allow_exec=allow_exec):
            lacks.append(f"Left out {flag_name(flag)}: {problem}.")
        else:
            kept.append(flag)
    safe = Command(command.tool, tuple(kept))
    if len(safe.values(INPUT)) < len(command.values(INPUT)):
        safe = safe.without(INPUT, EXPECTED)
        lacks.append("Seeded values stand in for the report's inputs.")
    elif len(safe.values(EXPECTED)) < len(command.values(EXPECTED)):
        safe = safe.without(EXPECTED)
    safe = rewritten(safe, place)
    if not allow_exec:
        _check_ir_read_by(safe)
    return Confined(safe, tuple(notes), tuple(lacks))


def _is_stock(flag: str) -> bool:
    """The Python API adds the path of its own linker to every command."""
    name, _, value = flag.partition("=")
    if name.endswith("-linker-path"):
        return _STOCK_LINKERS.fullmatch(bare_name(value)) is not None
    return name.endswith("-bc-dir")


def _is_of_another_machine(flag: str, find: FindFile, *, allow_exec: bool) -> str | None:
    """Why a folder to search is left out, if it is. What it holds may be found without it."""
    name, _, value = flag.partition("=")
    if name.endswith("-object-search-path"):
        return None if find(value) else "objects are taken from the files that came with the report"
    if not name.endswith(_DRIVER_FOLDERS):
        return None
    if not os.access(value.removeprefix("file:").replace("\0", ""), os.R_OK):
        return "this machine has no such path"
    return None if allow_exec else "it loads a library, which takes --allow-exec"


def _is_installed(program: str) -> bool:
    return "\0" not in program and (is_file(Path(program)) or shutil.which(program) is not None)


def _problem(flag: str, find: FindFile, *, allow_exec: bool) -> str | None:
    """Why the flag must be left out, if it must."""
    found = mentions(flag)
    runs = role_of(flag) is Role.EXECUTES or any(m.role is Role.EXECUTES for m in found)
    if runs and not allow_exec:
        raise NeedsConsentError(
            f"The command has {flag[:200]}, which loads code or chooses a program.", _IF_TRUSTED
        )
    if not _FLAG_NAME.fullmatch(flag_name(flag)):
        return "it is not a flag"  # It could be the value of the flag before it.
    if flag_name(flag) in MODULE_FLAGS:
        return "only the module that is compiled here is loaded"  # Others may be native code.
    for mention in found:
        if mention.role is Role.READS and not find(mention.text):
            return f"{mention.text[:200]} is not among the files that came with the report"
    rest = flag
    for mention in reversed(found):
        rest = rest[: mention.start] + rest[mention.end :]
    if flag_name(flag) == "--flagfile" or "\0" in flag or (not runs and leaves_its_folder(rest)):
        return "it names a path outside the report's folder"
    return None


def _check_ir_read_by(command: Command) -> None:
    """Transform scripts, tuning specs and substituted executables can do what the program can."""
    for flag in command.flags if command.tool not in MODULE_RUNNERS else ():
        if role_of(flag) and _READS_NO_IR.search(flag_name(flag)):
            continue
        for path in files_read(Command(command.tool, (flag,))):
            for file in filter(is_file, (path, *path.rglob("*"))):
                if reach := reach_of(file):
                    raise NeedsConsentError(f"The IR in {file.name} {reach}.", _IF_TRUSTED)


def confine_checks(command: Command) -> Command:
    """FileCheck with only the flags that say how to match."""
    flags = (flag for flag in command.flags if _CHECK_FLAGS.fullmatch(flag_name(flag)))
    return Command("FileCheck", tuple(re.sub(r"^--D", "-D", flag) for flag in flags))


def check_program(program: Path, *, allow_exec: bool, may_replay: bool = True) -> None:
    """Refuses IR that makes the compiler start a program or open a file.

    `may_replay` is for a command that may have `--run-reproducer`.
    """
    if not allow_exec and (reach := reach_of(program, may_replay=may_replay)):
        raise NeedsConsentError(f"The IR {reach}.", _IF_TRUSTED)
