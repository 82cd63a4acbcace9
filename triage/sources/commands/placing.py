"""Fits a command from another machine to this one: its paths are moved, or its flags left out."""

import mmap
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from triage.core.case import Command, flag_name
from triage.execution.gate import Trust
from triage.projects import flag_roles
from triage.projects.flag_roles import PathInFlag, Role, bare_name, is_file, mentions
from triage.projects.iree.calls import EXPECTED, INPUT
from triage.system import process

FindFile = Callable[[str], Path | None]

SEARCH_PATH = "--iree-hal-executable-object-search-path"

_OBJECT = re.compile(rb'executable\.object<\{\s*path = "([\w.][\w.+/-]{0,200})"')
_MOST_OBJECTS = 100
_STOCK_LINKERS = re.compile(r"(?:iree-lld|ld\.lld|lld|lld-link|ld|wasm-ld)(?:-\d+|\.exe)?")
_DRIVER_FOLDERS = ("_dylib_path", "_search_path")


class Placed(NamedTuple):
    """A command that the gate admits, with notes on what was changed and what it now lacks."""

    command: Command
    notes: list[str]
    lacks: list[str]


def placed(command: Command, find: FindFile, trust: Trust) -> Placed:
    """`command` reading what `find` gives, and writing to the scratch folder."""

    def place(mention: PathInFlag) -> str:
        if mention.role is Role.WRITES:
            return bare_name(mention.text)
        found = mention.text and find(mention.text)
        if mention.role is Role.EXECUTES:
            return str(found or mention.text)
        return str(found or bare_name(mention.text))

    kept, notes, lacks = [], [], []
    for flag in command.flags:
        (moved,) = flag_roles.rewritten(Command(command.tool, (flag,)), place).flags
        reads = (each.text for each in mentions(flag) if each.role is Role.READS)
        if reason := _why_not_needed(flag, find, trust):
            notes.append(f"Left out {flag_name(flag)}: {reason}.")
        elif problem := trust.objection_to(moved, command.tool):
            lacks.append(f"Left out {flag_name(flag)}: {problem}.")
        elif name := next((name for name in reads if not find(name)), None):
            problem = f"{name[:200]} is not among the files that came with the report"
            lacks.append(f"Left out {flag_name(flag)}: {problem}.")
        else:
            kept.append(moved)
    safe = Command(command.tool, tuple(kept))
    if len(safe.values(INPUT)) < len(command.values(INPUT)):
        safe = safe.without(INPUT, EXPECTED)
        lacks.append("Seeded values stand in for the report's inputs.")
    elif len(safe.values(EXPECTED)) < len(command.values(EXPECTED)):
        safe = safe.without(EXPECTED)
    return Placed(safe, notes, lacks)


def exported_archives(compiling: Command, run: Command | None, find: FindFile) -> dict[str, str]:
    """Our name for each archive that `compiling` writes, if a step reads it and has no copy."""
    written = (each for flag in compiling.flags for each in mentions(flag))
    names = {bare_name(each.text) for each in written if each.role is Role.WRITES}
    read = (path for step in filter(None, (compiling, run)) for path in flag_roles.files_read(step))
    shared = {p.name for p in read if p.name in names and p.suffix == ".irpa" and not find(str(p))}
    return {name: flag_roles.EXPORTED.format(at) for at, name in enumerate(sorted(shared))}


def _why_not_needed(flag: str, find: FindFile, trust: Trust) -> str | None:
    """Why a flag that names a program or a folder of the reporter's machine is left out."""
    name, _, value = flag.partition("=")
    # The Python API adds the path of its own linker to every command.
    is_linker = name.endswith("-linker-path") and _STOCK_LINKERS.fullmatch(bare_name(value))
    if is_linker or name.endswith("-bc-dir"):
        is_here = "\0" not in value and (is_file(Path(value)) or shutil.which(value))
        return None if trust.may_run_code and is_here else "the toolchain brings its own"
    if name.endswith("-object-search-path"):
        return None if find(value) else "objects are taken from the files that came with the report"
    if not name.endswith(_DRIVER_FOLDERS):
        return None
    if not os.access(value.removeprefix("file:").replace("\0", ""), os.R_OK):
        return "this machine has no such path"
    return None if trust.may_run_code else "it loads a library, which takes --allow-exec"


def with_objects(command: Command, program: Path, find: FindFile, trusted: list[str]) -> Command:
    """The command, searching a new folder that has the program's objects and nothing else.

    They are taken from the `trusted` folders, or else from what `find` gives. A search path itself
    is often a whole build tree, which must not be copied into a case.
    """
    folder = None
    for name in _objects_of(program):
        places = filter(is_file, (Path(each.strip('"'), name) for each in trusted))
        if found := next(places, None) or find(name):
            folder = folder or process.lasting_scratch() / "objects"
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(found, folder / name)
    return command.setting(f"{SEARCH_PATH}={folder}") if folder else command


def _objects_of(program: Path) -> list[str]:
    if not program.stat().st_size:
        return []
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        names = {name.decode() for name in _OBJECT.findall(data)}
    return sorted(name for name in names if not flag_roles.leaves_its_folder(name))[:_MOST_OBJECTS]
