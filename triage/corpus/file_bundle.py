"""Files as values, for machines that share no file system."""

import os
from collections.abc import Mapping
from pathlib import Path

from triage.system.errors import TriageError

Bundle = Mapping[str, tuple[bytes, bool]]
"""By relative path: the content, and whether it is executable."""


def files_in(folder: Path) -> dict[str, Path]:
    """The folder's files by relative path, without hidden ones and links that lead out of it."""
    root, found = folder.resolve(), {}
    for path in sorted(root.rglob("*")):
        name = path.relative_to(root)
        is_inside = not path.is_symlink() or Path(os.path.realpath(path)).is_relative_to(root)
        if is_inside and path.is_file() and not any(part.startswith(".") for part in name.parts):
            found[name.as_posix()] = path
    return found


def pack(files: Mapping[str, Path]) -> Bundle:
    """Reads the files, with whether each is executable."""
    return {name: (path.read_bytes(), os.access(path, os.X_OK)) for name, path in files.items()}


def unpack(bundle: Bundle, folder: Path) -> Path:
    """Writes the files into `folder`, and refuses any name that leads out of it."""
    for name, (content, is_executable) in bundle.items():
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise TriageError(f"{name} would be outside its case folder.", "Check the cluster.")
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if is_executable:
            path.chmod(0o755)
    return folder
