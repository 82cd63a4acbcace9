"""Gets past what stands between a command's name and the native tool.

The Python wrappers of the wheels are ten times slower than the tools, and hide their signals.
"""

import re
import shutil
from pathlib import Path

from triage.projects.iree.layout import COMPILER_FOLDER, RUNTIME_FOLDERS, in_environment
from triage.projects.lookup import on_path, script_head
from triage.projects.toolchain import is_executable, tool_at
from triage.system import process

_IMPORTS_IREE = re.compile(r"^from iree\.\S+ import ", re.MULTILINE)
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
    return _past_python_wrapper(on_path(name_or_path)).resolve()


def _past_python_wrapper(path: Path) -> Path:
    if path.parent.name == "Scripts":  # On Windows a wrapper is an .exe, too.
        toolchain = in_environment(path.parent.parent)
        return (toolchain and toolchain.executable(tool_at(path))) or path
    head = script_head(path)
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
