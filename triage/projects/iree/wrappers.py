"""Gets past what stands between a command's name and the native tool.

The Python wrappers of the wheels are ten times slower than the tools, and hide their signals.
"""

import os
import re
import shutil
from pathlib import Path

from triage import process
from triage.errors import TriageError
from triage.projects.iree.layout import COMPILER_FOLDER, RUNTIME_FOLDERS
from triage.toolchain.model import is_executable

_SCRIPT_HEAD = 4096
_IMPORTS_IREE = re.compile(r"^from iree\.\S+ import ", re.MULTILINE)
_SHIM_MANAGER = re.compile(r'^exec "?([^"\n]+?)"? exec ', re.MULTILINE)
# Finds the packages as the wrapper would, editable installs too, without importing them.
_PRINT_PACKAGES = """
import importlib.util, sys
for name in sys.argv[1:]:
    spec = importlib.util.find_spec(name)
    print(*(spec and spec.submodule_search_locations or ()), sep="\\n")
"""
_LIMITS = process.Limits(seconds=30)


def native_executable(name_or_path: str) -> Path:
    """What the shell would run, past shims, links and the wrapper of any Python environment."""
    found = shutil.which(
        Path(name_or_path).expanduser() if os.sep in name_or_path else name_or_path
    )
    if found is None:
        problem = "is not executable" if Path(name_or_path).exists() else "was not found"
        raise TriageError(
            f"{name_or_path} {problem}.", "Check the path, or choose a compiler with --toolchain."
        )
    path = _past_shim(Path(found).absolute()).resolve()
    return _past_python_wrapper(path).resolve()


def _script_head(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(_SCRIPT_HEAD)
    return os.fsdecode(head) if head.startswith(b"#!") else ""


def _past_shim(path: Path) -> Path:
    """pyenv, asdf and mise choose an environment by the current folder, and tell with `which`."""
    if path.parent.name != "shims":
        return path
    if named := _SHIM_MANAGER.search(_script_head(path)):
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


def _past_python_wrapper(path: Path) -> Path:
    head = _script_head(path)
    if not _IMPORTS_IREE.search(head):
        return path
    # Each tool folder is a package or, for the compiler, directly inside one.
    packages = [str(Path(COMPILER_FOLDER).parent), *RUNTIME_FOLDERS]
    names = [package.replace("/", ".") for package in packages]
    answer = process.run([_interpreter(path, head), "-c", _PRINT_PACKAGES, *names], limits=_LIMITS)
    for package in map(Path, filter(None, answer.stdout.splitlines())):
        for folder in (package / Path(COMPILER_FOLDER).name, package):
            if is_executable(folder / path.name):
                return folder / path.name
    return path  # Some tools, such as iree-import-onnx, are Python all the way down.


def _interpreter(script: Path, head: str) -> str:
    shebang = head.partition("\n")[0].removeprefix("#!").strip()
    for word in (shebang, *shebang.split()):
        if Path(word).name.startswith(("python", "pypy")) and (found := shutil.which(word)):
            return found
    # A long or relocatable path makes installers go through sh to the Python beside the script.
    return str(script.with_name("python3"))
