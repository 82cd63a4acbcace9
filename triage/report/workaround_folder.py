"""Writes the files that a workaround's command needs, and the repaired model, to one folder."""

import shutil
from dataclasses import replace
from pathlib import Path

from triage.diagnosis.workarounds.search import Workaround
from triage.projects.flag_roles import with_each_path
from triage.sources.folder.claim import free_folder
from triage.system import process
from triage.system.errors import TriageError
from triage.system.files import replacing, write_atomically

EXPORT_LINES = "export_lines.py"
_MARK = ".iree-triage-workaround"


def chosen_folder(output: Path | None, name: str) -> Path:
    """A folder in which nothing of the user's can be overwritten. It is not created here."""

    def is_free(path: Path) -> bool:
        is_empty = not path.exists() or (path.is_dir() and not any(path.iterdir()))
        return is_empty or (path / _MARK).exists()

    return free_folder(output, f"{name}-workaround", is_free)


def written(found: Workaround, folder: Path) -> Workaround:
    """The workaround, with each file that would be gone when we exit copied to the folder."""

    def kept(path: Path, name: str | None = None) -> Path:
        if not (name or path.resolve().is_relative_to(process.scratch_root().resolve())):
            return path
        write_atomically(folder / _MARK, "")
        if path.is_dir():
            return shutil.copytree(path, folder / path.name, dirs_exist_ok=True)
        with replacing(target := folder / (name or path.name)) as partial:
            shutil.copyfile(path, partial)
        return target

    try:
        case = with_each_path(found.case, lambda path: kept(path) if path.exists() else path)
        found = replace(found, case=replace(case, program=kept(case.program)))
        if not (repaired := found.repaired):
            return found
        for data in repaired.model.parent.glob("*-repaired.*.data"):
            kept(data)
        if repaired.helper:
            kept(repaired.helper, repaired.helper.name)
        write_atomically(folder / EXPORT_LINES, repaired.lines)
        module = found.seen.module and kept(found.seen.module, f"{case.program.stem}.vmfb")
        first = replace(found.changes[0], repaired=replace(repaired, model=kept(repaired.model)))
    except OSError as error:
        cause = f"Cannot write to {folder}: {error.strerror}."
        raise TriageError(cause, "Give another -o.") from error
    seen = replace(found.seen, module=module)
    return replace(found, changes=(first, *found.changes[1:]), seen=seen)
