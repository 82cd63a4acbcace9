"""Keeps a script off the user's files. It guards against accidents, and is no sandbox."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR
_DESTROYED = {"os.remove": 1, "os.truncate": 1, "shutil.rmtree": 1, "os.rename": 2}
"""How many of an event's first arguments are paths that lose their content."""


def protect_linked_files() -> None:
    """Replaces a link in the working folder by a copy before the script writes to it.

    Files that are too big to copy for every run are linked there.
    """
    links = {path for path in Path.cwd().rglob("*") if path.is_symlink()}

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        written = _changed(event, arguments, _WRITING) if event == "open" else ()
        for path in links.intersection(written):
            links.remove(path)
            target = path.resolve()
            path.unlink()
            shutil.copy(target, path)

    if links:
        sys.addaudithook(hook)


def protect_older_files(since: float) -> None:
    """Ends the script before it destroys an outside file that is older than `since`.

    Cutting `rmtree(join(home, "cache"))` down can give `rmtree(home)`.

    Whatever the whole script changes outside its folder, it has changed after `since`.
    """
    scratch = Path.cwd().parent

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        for path in _changed(event, arguments, os.O_TRUNC):
            if not Path(os.path.realpath(path)).is_relative_to(scratch):
                files = path.rglob("*") if event != "open" and path.is_dir() else [path]
                if any(each.is_file() and each.stat().st_ctime < since for each in files):
                    os._exit(1)  # An exception could be caught, and the candidate then be kept.

    sys.addaudithook(hook)


def _changed(event: str, arguments: tuple[Any, ...], open_flags: int) -> list[Path]:
    count = bool(arguments[2] & open_flags) if event == "open" else _DESTROYED.get(event, 0)
    names = (each for each in arguments[:count] if not isinstance(each, int))
    return [Path(os.fsdecode(name)).absolute() for name in names]
