"""Finds the file that the user's shell would run for a name."""

import os
import re
import shutil
from pathlib import Path

from triage import process
from triage.errors import TriageError

_SCRIPT_HEAD = 4096
_SHIM_MANAGER = re.compile(r'^exec "?([^"\n]+?)"? exec ', re.MULTILINE)
_LIMITS = process.Limits(seconds=30)


def on_path(name_or_path: str) -> Path:
    """The executable of that name, past shims and links."""
    found = shutil.which(
        Path(name_or_path).expanduser() if os.sep in name_or_path else name_or_path
    )
    if found is None:
        problem = "is not executable" if Path(name_or_path).exists() else "was not found"
        raise TriageError(
            f"{name_or_path} {problem}.", "Check the path, or choose a compiler with --toolchain."
        )
    return _past_shim(Path(found).absolute()).resolve()


def script_head(path: Path) -> str:
    """The start of the file if it is a script, else nothing."""
    with path.open("rb") as file:
        head = file.read(_SCRIPT_HEAD)
    return os.fsdecode(head) if head.startswith(b"#!") else ""


def _past_shim(path: Path) -> Path:
    """pyenv, asdf and mise choose an environment by the current folder, and tell with `which`."""
    if path.parent.name != "shims":
        return path
    if named := _SHIM_MANAGER.search(script_head(path)):
        manager = named[1]
    elif path.resolve().name == "mise":
        manager = str(path.resolve())
    else:
        return path
    answer = process.run([manager, "which", path.name], cwd=Path.cwd(), limits=_LIMITS)
    if not answer.succeeded:
        raise TriageError(
            f"{path} is a shim, and the selected Python has no {path.name}.",
            "Select the environment that has it, or choose a compiler with --toolchain.",
        )
    return Path(answer.stdout.strip())
