"""A case folder as a SOURCE. Folders get passed around, so one is a stranger's text."""

import os
from dataclasses import replace
from pathlib import Path

from triage.errors import NeedsConsentError, TriageError
from triage.folder import case_file
from triage.folder.record import CASE_FILE, Record
from triage.intake.commands.arguments import is_compiler
from triage.intake.safety import confinement
from triage.intake.source import Source
from triage.model.case import RUNTIME, Case, Command, Reference, Script
from triage.projects.iree import releases
from triage.toolchain.clues import VersionClues


def read_case_folder(folder: Path, *, allow_exec: bool = False) -> Record:
    """With absolute paths, all inside the folder."""
    folder = folder.resolve()
    record = case_file.load(folder)
    case, reference = record.case, record.case.reference

    def find(name: str) -> Path | None:
        path = Path(os.path.realpath(folder / name.replace("\0", "")))
        return path if path.is_relative_to(folder) and os.access(path, os.R_OK) else None

    def unfit(cause: str, next_step: str) -> TriageError:
        return TriageError(f"The case in {folder} cannot be run. {cause}", next_step)

    def checked(command: Command) -> Command:
        if command.tool != RUNTIME and not is_compiler(command.tool):
            raise unfit(f"{command.tool} is not a tool of IREE or MLIR.", f"Check its {CASE_FILE}.")
        confined = confinement.confine(command, find, allow_exec=allow_exec)
        if confined.lacks:
            raise unfit(confined.lacks[0], "Restore the folder's files.")
        return confined.command

    if not find(str(case.program)) or not case.program.is_file():
        raise unfit(f"{case.program.name} is not in it.", "Restore that file.")
    if record.failure and not case.program.stat().st_size:
        raise unfit(f"{case.program.name} is empty.", "Restore that file.")
    if case.is_script:
        if not allow_exec:
            raise NeedsConsentError(
                f"The case in {folder} is a script.",
                f"Look {case.program.name} over, then pass --allow-exec.",
            )
        files = tuple((name, path) for name, path in case.files if _is_plain(name) and find(name))
        return replace(record, case=Case(case.program, case.compile, files=files))
    confinement.check_program(case.program, allow_exec=allow_exec)
    # A reference that names a build folder means one on someone else's machine.
    if reference and (not reference.toolchain or releases.parse_version(reference.toolchain)):
        reference = Reference(
            checked(reference.compile), checked(reference.run), reference.toolchain
        )
    else:
        reference = None
    run = case.run and checked(case.run)
    case = Case(case.program, checked(case.compile), run, reference, origin=case.program.name)
    return replace(record, case=case)


def _is_plain(name: str) -> bool:
    return not name.startswith("/") and ".." not in name.split("/")


def as_source(record: Record, folder: Path) -> Source:
    name, case = folder.resolve().name, record.case
    return Source(
        cases=() if case.is_script else (case,),
        script=Script(case.program, False, case.compile.flags) if case.is_script else None,
        claimed=(record.failure,) if record.failure else (),
        version=None if case.is_script else VersionClues((record.toolchain,)),
        name=name,
        origin=next(iter(record.origins), name),
        folder=folder,
    )
