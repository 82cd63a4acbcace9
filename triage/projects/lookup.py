"""Finds the file that the user's shell would run for a name."""

import os
import re
import sysconfig
from pathlib import Path

from triage.projects.toolchain import file_of, is_executable
from triage.system import process
from triage.system.errors import TriageError
from triage.system.host.table import HOST

_SCRIPT_HEAD = 4096
_SHIM_MANAGER = re.compile(r'^exec "?([^"\n]+?)"? exec ', re.MULTILINE)
_LIMITS = process.Limits(seconds=30)
_BATCH_SUFFIXES = (".bat", ".cmd")


def on_path(name_or_path: str) -> Path:
    """The executable of that name, past shims and links."""
    if (found := which(name_or_path)) is None:
        problem = "is not executable" if Path(name_or_path).exists() else "was not found"
        raise TriageError(
            f"{name_or_path} {problem}.", "Check the path, or choose a compiler with --toolchain."
        )
    if found.suffix.lower() in _BATCH_SUFFIXES:
        raise TriageError(
            f"{found} is a batch file, and cmd.exe would run what it finds in the flags.",
            "Give --toolchain the environment or the build folder that has the tool itself.",
        )
    return _past_shim(found.absolute()).resolve()


def which(name_or_path: str) -> Path | None:
    """As `shutil.which`, which on Windows would also look among a report's files."""
    path = Path(os.path.expanduser(name_or_path))  # noqa: PTH111 (pathlib raises for an unknown user)
    folders = [Path()] if os.path.dirname(name_or_path) else _shell_path()  # noqa: PTH120 (`./x` has one)
    for folder in folders:
        places = [file_of(path.name, folder / path.parent)]
        if not HOST.has_shell:
            places += (Path(f"{folder / path}{suffix}") for suffix in _BATCH_SUFFIXES)
        if found := next(filter(is_executable, places), None):
            return found
    return None


def numbered_on_path(name: str) -> list[str]:
    """The names such as `mlir-opt-19` that are on PATH, the newest first."""
    files = (file for folder in _shell_path() for file in folder.glob(f"{name}-[0-9]*"))
    numbers = {file.name.removeprefix(f"{name}-") for file in files}
    return [f"{name}-{each}" for each in sorted(filter(str.isdecimal, numbers), key=int)[::-1]]


def _shell_path() -> list[Path]:
    """The folders on PATH. `uvx` puts our own first, which would hide the user's IREE."""
    folders = list(map(Path, os.get_exec_path()))
    own = Path(sysconfig.get_path("scripts"))
    # `uv run` does the same for a project's environment, and says so in VIRTUAL_ENV.
    is_users = Path(os.environ.get("VIRTUAL_ENV", "")) == own.parent
    is_under_uvx = "UV" in os.environ and folders[:1] == [own] and not is_users
    return [*folders[1:], own] if is_under_uvx else folders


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
