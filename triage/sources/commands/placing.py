"""Fits a command from another machine to this one: its paths are moved, or its flags left out."""

import os
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from triage.core.case import Command, flag_name
from triage.execution.gate import Trust
from triage.projects.flag_roles import (
    PathInFlag,
    Role,
    bare_name,
    is_file,
    mentions,
    rewritten,
)
from triage.projects.iree.calls import EXPECTED, INPUT

FindFile = Callable[[str], Path | None]

_STOCK_LINKERS = re.compile(r"(?:iree-lld|ld\.lld|lld|lld-link|ld|wasm-ld)(?:-\d+|\.exe)?")
_DRIVER_FOLDERS = ("_dylib_path", "_search_path")


@dataclass(frozen=True)
class Placed:
    """A command that the gate admits, with notes on what was changed and what it now lacks."""

    command: Command
    notes: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()


def placed(command: Command, find: FindFile, trust: Trust) -> Placed:
    """`command` reading what `find` gives, and writing to the scratch folder."""

    def place(mention: PathInFlag) -> str:
        if mention.role is Role.WRITES:
            return bare_name(mention.text)
        found = mention.text and find(mention.text)
        if mention.role is Role.EXECUTES:
            return str(found or mention.text)
        return str(found or bare_name(mention.text))

    kept, notes, lacks, allow_exec = [], [], [], trust.may_run_code
    for flag in command.flags:
        (moved,) = rewritten(Command(command.tool, (flag,)), place).flags
        reads = (each.text for each in mentions(flag) if each.role is Role.READS)
        if _is_stock(flag) and not (allow_exec and _is_installed(flag.partition("=")[2])):
            notes.append(f"Left out {flag_name(flag)}: the toolchain brings its own.")
        elif reason := _is_of_another_machine(flag, find, allow_exec=allow_exec):
            notes.append(f"Left out {flag_name(flag)}: {reason}.")
        elif problem := trust.objection_to(moved, command.tool) or _missing(reads, find):
            lacks.append(f"Left out {flag_name(flag)}: {problem}.")
        else:
            kept.append(moved)
    safe = Command(command.tool, tuple(kept))
    if len(safe.values(INPUT)) < len(command.values(INPUT)):
        safe = safe.without(INPUT, EXPECTED)
        lacks.append("Seeded values stand in for the report's inputs.")
    elif len(safe.values(EXPECTED)) < len(command.values(EXPECTED)):
        safe = safe.without(EXPECTED)
    return Placed(safe, tuple(notes), tuple(lacks))


def _missing(names: Iterable[str], find: FindFile) -> str | None:
    name = next((name for name in names if not find(name)), None)
    return name and f"{name[:200]} is not among the files that came with the report"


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
