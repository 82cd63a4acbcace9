"""A case folder as a SOURCE. Folders get passed around, so one is a stranger's text."""

import os
from dataclasses import replace
from pathlib import Path

from triage.core.case import Build, Call, Command, Finite, Script, ScriptCase, ToolCase
from triage.execution.gate import Trust
from triage.projects.flag_roles import with_commands
from triage.projects.iree import releases, tools
from triage.projects.releases import VersionClues
from triage.projects.table import is_compiler
from triage.sources.commands.placing import placed
from triage.sources.folder import case_file
from triage.sources.folder.record import CASE_FILE, Record
from triage.sources.source import Source
from triage.system.errors import TriageError


def read_case_folder(folder: Path, *, allow_exec: bool = False) -> Record:
    """The folder's record, fit to run: its paths are absolute, and all inside the folder."""
    folder = folder.resolve()
    record = case_file.load(folder)
    case, trust = record.case, Trust(has_consent=allow_exec, folder=folder)

    def find(name: str) -> Path | None:
        path = Path(os.path.realpath(folder / name.replace("\0", "")))
        return path if path.is_relative_to(folder) and os.access(path, os.R_OK) else None

    def unfit(cause: str, next_step: str) -> TriageError:
        return TriageError(f"The case in {folder} cannot be run. {cause}", next_step)

    def checked(command: Command) -> Command:
        if command.tool != tools.RUNTIME and not is_compiler(command.tool):
            raise unfit(f"{command.tool} is not a tool of IREE or MLIR.", f"Check its {CASE_FILE}.")
        confined = placed(command, find, trust)
        if confined.lacks:
            raise unfit(confined.lacks[0], "Restore the folder's files.")
        return confined.command

    if not find(str(case.program)) or not case.program.is_file():
        raise unfit(f"{case.program.name} is not in it.", "Restore that file.")
    if record.failure and not case.program.stat().st_size:
        raise unfit(f"{case.program.name} is empty.", "Restore that file.")
    if isinstance(case, ScriptCase):
        trust.admit(case)
        if gone := [n for n, path in case.files if not (_is_inside(n) and find(str(path)))]:
            raise unfit(f"{gone[0]} is not in it.", "Restore that file.")
        return record
    case = with_commands(_without_foreign_build(case), checked)
    model = case.model and find(str(case.model))
    case = replace(case, origin=case.program.name, omitted=record.lacks, model=model)
    if case.call:
        if case.call.launcher.name not in ("", *tools.MODULE_RUNNERS):
            raise unfit(f"{case.call.launcher.name} runs no module.", f"Check its {CASE_FILE}.")
        launcher = case.call.launcher.mapping(os.path.expanduser)
        case = replace(case, call=replace(case.call, launcher=launcher))
    trust.admit(case)
    return replace(record, case=case)


def _without_foreign_build(case: ToolCase) -> ToolCase:
    """Drops a reference that names a build folder, since that was on someone else's machine."""
    match case.call:
        case Call(reference=Build(toolchain=str(name))) if not releases.parse_version(name):
            return replace(case, call=replace(case.call, reference=None))
        case Call(reference=Finite(beside=Build())):  # Its commands are not checked, nor needed.
            return replace(case, call=replace(case.call, reference=Finite()))
    return case


def _is_inside(name: str) -> bool:
    return not name.startswith("/") and ".." not in name.split("/")


def as_source(record: Record, folder: Path) -> Source:
    """The source for a record that `read_case_folder` has checked."""
    name, case = folder.resolve().name, record.case
    if isinstance(case, ScriptCase):
        source = Source(script=Script(case.program, False, case.arguments, case.files))
        if (releases := source.project.releases) and releases.are_packages:
            source = replace(source, version=VersionClues((record.toolchain,)))
    else:
        source = Source((case,), version=VersionClues((record.toolchain,)))
    return replace(
        source,
        claimed=(record.failure,) if record.failure else (),
        incomplete=record.lacks,
        name=name,
        origin=next(iter(record.origins), name),
        trust=Trust(folder=folder),
        folder=folder,
    )
