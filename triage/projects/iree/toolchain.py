"""A build or a release of IREE, and where it keeps its native tools.

The Python wrappers of the wheels are ten times slower than the tools, and hide their signals.
"""

import functools
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from triage.projects.interface import TOOL_FOLDERS
from triage.projects.iree import renames
from triage.projects.iree.tools import COMPILER, OLD_COMPILERS, OPTIMIZER, RUNTIME
from triage.projects.lookup import on_path, script_head
from triage.projects.toolchain import Toolchain, ask, file_of, has_bytes, is_executable, tool_at
from triage.system import process

COMPILER_LIBRARY = {"win32": "IREECompiler.dll", "darwin": "libIREECompiler.dylib"}.get(
    sys.platform, "libIREECompiler.so"
)
_RUNTIME_TOOL = re.compile(r"iree-(run|benchmark|check|dump)-module")
_OPT_SHIM = Path(__file__).with_name("opt_shim.py")
COMPILER_PROJECTS = ("iree-base-compiler", "iree-compiler")
RUNTIME_PROJECTS = ("iree-base-runtime", "iree-runtime")
# Relative to site-packages; the newest layout comes first.
COMPILER_FOLDER = "iree/compiler/_mlir_libs"
RUNTIME_FOLDERS = ("iree/_runtime_libs", "iree/runtime")
_SITES = ("", "lib*/python*/*-packages", "Lib/site-packages", "site-packages")
_BUILD_FOLDERS = (*TOOL_FOLDERS, "iree/tools")
_BANNER_VERSION = re.compile(r"IREE compiler version (\S+)")
_IMPORTS_IREE = re.compile(r"^from iree\.\S+ import ", re.MULTILINE)
# Finds the packages as the wrapper would, editable installs too, without importing them.
_PRINT_PACKAGES = """
import importlib.util, sys
for name in sys.argv[1:]:
    spec = importlib.util.find_spec(name)
    print(*(spec and spec.submodule_search_locations or ()), sep="\\n")
"""
_LIMITS = process.Limits(seconds=60)


@dataclass(frozen=True)
class IreeToolchain(Toolchain):
    """It finds tools under their old names, and iree-opt in a wheel that has only its code."""

    runtime_folder: Path | None = None

    def launcher(self, tool: str) -> list[str] | None:
        if library := self._library_in_place_of(tool):
            return [sys.executable, "-I", "-S", str(_OPT_SHIM), str(library)]
        return super().launcher(tool)

    def binaries(self, tool: str) -> tuple[Path, ...]:
        library = self._library_in_place_of(tool)
        return (library,) if library else super().binaries(tool)

    def places(self, tool: str) -> list[Path]:
        folders = filter(None, (self.folder, self.runtime_folder))
        return [file_of(name, folder) for folder in folders for name in renames.tool_names(tool)]

    def banner(self) -> str:
        return super().banner() if self.typed else self.answer(COMPILER, "--version")

    def help_text(self, tool: str) -> str:
        is_runtime = _RUNTIME_TOOL.fullmatch(tool)
        return self.answer(tool, "--help") if is_runtime else super().help_text(tool)

    def _library_in_place_of(self, tool: str) -> Path | None:
        library = self.folder / COMPILER_LIBRARY
        is_missing = tool == OPTIMIZER and not self.executable(tool) and library.is_file()
        return library if is_missing and has_bytes(library, b"ireeOptRunMain\0") else None


@functools.cache
def probe(toolchain: Toolchain, program: str, *flags: str) -> process.Finished | None:
    """Compiles a tiny program, to learn what the compiler takes. None if there is no compiler."""
    if not (launcher := toolchain.launcher(COMPILER)):
        return None
    with process.scratch() as folder:
        (folder / "probe.mlir").write_text(program)
        argv = [*launcher, "probe.mlir", *flags, "-o", "probe.vmfb"]
        return process.run(argv, cwd=folder, limits=_LIMITS)


def in_environment(folder: Path) -> IreeToolchain | None:
    """The toolchain of a virtual environment, or of unpacked wheels."""
    sites = (site for each in _SITES for site in (sorted(folder.glob(each)) if each else [folder]))
    return next(filter(None, map(in_site, sites)), None)


def in_folder(folder: Path) -> Toolchain | None:
    """The toolchain of a virtual environment, unpacked wheels, or a build or install folder."""
    if toolchain := in_environment(folder):
        return toolchain
    for name in _BUILD_FOLDERS:
        for tool in (COMPILER, OPTIMIZER, *OLD_COMPILERS):
            executable = file_of(tool, folder / name)
            if is_executable(executable):
                return around(executable.resolve())
    return None


def in_site(site: Path) -> IreeToolchain | None:
    """The toolchain of the wheels in a site-packages folder."""
    version = _pip_version(site, COMPILER_PROJECTS)
    if version is None or not (site / COMPILER_FOLDER).is_dir():
        return None
    folder, runtime = site / COMPILER_FOLDER, runtime_in(site)
    return IreeToolchain(version, folder, f"IREE {version}", True, runtime_folder=runtime)


def runtime_in(site: Path) -> Path | None:
    folders = (site / name for name in RUNTIME_FOLDERS)
    return next((folder for folder in folders if is_executable(file_of(RUNTIME, folder))), None)


def around(executable: Path) -> Toolchain:
    """The toolchain that a native tool is part of."""
    for name in (COMPILER_FOLDER, *RUNTIME_FOLDERS):
        if executable.parent.match(name):
            site = executable.parents[len(Path(name).parts)]
            if toolchain := in_site(site):
                return toolchain
    compiler = file_of(COMPILER, executable.parent)
    asked = compiler if is_executable(compiler) else executable
    found = _BANNER_VERSION.search(ask(str(asked), "--version"))
    version = found[1].strip("()") if found else "unknown"
    named = "IREE" if version == "unknown" else f"IREE {version}"
    return IreeToolchain(version, executable.parent, f"{named} in {executable.parent}")


def _pip_version(site: Path, projects: tuple[str, ...]) -> str | None:
    for project in projects:
        for record in site.glob(f"{project.replace('-', '_')}-*.dist-info"):
            return record.stem.partition("-")[2]
    return None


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
