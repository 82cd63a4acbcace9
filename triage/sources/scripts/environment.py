"""An interpreter and its packages, which to a script are what a toolchain is to IR."""

import functools
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from triage.core.case import PYTHON, Case
from triage.projects.table import PROJECTS, project_importing
from triage.projects.toolchain import Toolchain
from triage.sources.scripts.workspace import imports_of
from triage.system import process
from triage.system.errors import TriageError

# A project's version is that of the copy that an import finds, which may have no metadata.
_DESCRIBE = """
import importlib.metadata, importlib.util, json, os, sys
def versions(path):
    found = reversed(list(importlib.metadata.distributions(path=path)))
    return {str(each.metadata["Name"]).lower().replace("_", "-"): each.version for each in found}
installed = versions(sys.path)
for module, names in json.loads(sys.argv[1]).items():
    if (spec := importlib.util.find_spec(module)) and spec.origin:
        beside = versions([os.path.dirname(os.path.dirname(spec.origin))])
        try:
            known = [beside[name] for name in names if name in beside]
            version = known[0] if known else __import__(module).__version__
        except Exception:
            version = "unknown"
        installed[names[0]] = version
print(json.dumps([sys.version_info[:3], installed]))
"""
_OLDEST = (3, 9)


@dataclass(frozen=True, kw_only=True)
class Environment(Toolchain):
    """An interpreter. `version` is that of the project that the script imports, else Python's."""

    python: Path
    packages: tuple[str, ...]
    ahead: Path | None = None
    """An unpacked release, which is imported in place of the interpreter's own."""

    def launcher(self, tool: str) -> list[str] | None:
        return [str(self.python)] if tool == PYTHON else None

    def binaries(self, tool: str) -> tuple[Path, ...]:
        return (self.python,)

    def banner(self) -> str:
        return "\n".join(self.packages)


def environment(python: Path | None, case: Case, ahead: Path | None = None) -> Environment:
    """Describes `python`, by default our own, for the modules that the script imports."""
    # Not resolved: the link is what makes it a virtual environment's.
    path = Path(shutil.which(python or sys.executable) or python or "").absolute()
    modules = sorted({name for name, _ in imports_of(case)} - sys.stdlib_module_names)
    project = project_importing(modules)
    own = {module: names for module, names in project.packages.items() if module in modules}
    release, installed = _describe(path, json.dumps(own), **variables(ahead))
    known = [name for names in project.packages.values() for name in names] if own else []
    versions = {name: installed[name] for name in [*known, *modules] if name in installed}
    main = next((name for name in known if name in versions), None)
    about = f"Python {release} ({path})"
    described = f"{main} {versions[main]} in {about}" if main else about
    packages = (*(f"{name} {version}" for name, version in versions.items()), f"Python {release}")
    version, folder = versions[main] if main else release, ahead or path.parent
    return Environment(version, folder, described, python=path, ahead=ahead, packages=packages)


def variables(ahead: Path | None = None) -> dict[str, str]:
    """What is set in the environment of every script."""
    settings = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHON_COLORS": "0"}
    settings.update(each for project in PROJECTS for each in project.variables.items())
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "PATH"):  # They may be relative to our folder.
        if value := os.environ.get(name):
            folders = (str(Path(each).absolute()) for each in value.split(os.pathsep))
            settings[name] = os.pathsep.join(folders)
    if ahead:
        first = filter(None, (str(ahead), settings.get("PYTHONPATH")))
        settings["PYTHONPATH"] = os.pathsep.join(first)
    return settings


@functools.cache
def _describe(python: Path, packages: str, **settings: str) -> tuple[str, dict[str, str]]:
    argv: list[str | Path] = [python, "-c", _DESCRIBE, packages]
    answer = process.run(argv, env=settings, limits=process.Limits(seconds=60))
    try:
        release, versions = json.loads(answer.stdout.splitlines()[-1])
    except (IndexError, TypeError, ValueError):
        release, versions = (), {}
    if tuple(release) < _OLDEST:
        raise TriageError(f"{python} did not answer as Python 3.9 or later.", "Check --python.")
    return ".".join(map(str, release)), versions
