"""The object files that a program links in, and the flag that says where they are."""

import mmap
import re
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from triage.core.case import Command
from triage.projects.flag_roles import is_file, leaves_its_folder
from triage.system import process

SEARCH_PATH = "--iree-hal-executable-object-search-path"

_OBJECT = re.compile(rb'executable\.object<\{\s*path = "([\w.][\w.+/-]{0,200})"')
_MOST_OBJECTS = 100


def with_objects(
    command: Command, program: Path, find: Callable[[str], Path | None], trusted: Sequence[str]
) -> Command:
    """The command, searching a new folder that has the program's objects and nothing else.

    They are taken from the `trusted` folders, or else from what `find` gives. A search path itself
    is often a whole build tree, which must not be copied into a case.
    """
    folder = None
    for name in _named_in(program):
        places = filter(is_file, (Path(each.strip('"'), name) for each in trusted))
        if found := next(places, None) or find(name):
            folder = folder or process.lasting_scratch() / "objects"
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(found, folder / name)
    return command.setting(f"{SEARCH_PATH}={folder}") if folder else command


def _named_in(program: Path) -> list[str]:
    if not program.stat().st_size:
        return []
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        names = {name.decode() for name in _OBJECT.findall(data)}
    return sorted(name for name in names if not leaves_its_folder(name))[:_MOST_OBJECTS]
