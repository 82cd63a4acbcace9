"""Where wheels and builds keep their tools."""

import re
from pathlib import Path

from triage.projects.interface import TOOL_FOLDERS
from triage.projects.iree.toolchain import IreeToolchain
from triage.projects.iree.tools import COMPILER, OLD_COMPILERS, OPTIMIZER, RUNTIME
from triage.projects.toolchain import Toolchain, ask, file_of, is_executable

COMPILER_PROJECTS = ("iree-base-compiler", "iree-compiler")
RUNTIME_PROJECTS = ("iree-base-runtime", "iree-runtime")

# Relative to site-packages; the newest layout comes first.
COMPILER_FOLDER = "iree/compiler/_mlir_libs"
RUNTIME_FOLDERS = ("iree/_runtime_libs", "iree/runtime")

_SITES = ("", "lib*/python*/*-packages", "Lib/site-packages", "site-packages")
_BUILD_FOLDERS = (*TOOL_FOLDERS, "iree/tools")
_BANNER_VERSION = re.compile(r"IREE compiler version (\S+)")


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
