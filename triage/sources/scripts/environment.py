"""An interpreter and its packages, which to a script are what a toolchain is to IR."""

import functools
import json
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from triage.core.case import PYTHON
from triage.projects.table import PROJECTS
from triage.projects.toolchain import Toolchain
from triage.system import process
from triage.system.errors import TriageError

_DESCRIBE = """
import importlib.metadata, json, sys
versions = {each.metadata["Name"]: each.version for each in importlib.metadata.distributions()}
print(json.dumps([sys.version_info[:3], versions]))
"""
_OLDEST = (3, 9)


@dataclass(frozen=True, kw_only=True)
class Environment(Toolchain):
    """An interpreter. `version` is that of the project that the script imports, else Python's."""

    python: Path
    packages: tuple[str, ...]

    def launcher(self, tool: str) -> list[str] | None:
        return [str(self.python)] if tool == PYTHON else None

    def binaries(self, tool: str) -> tuple[Path, ...]:
        return (self.python,)

    def banner(self) -> str:
        return "\n".join(self.packages)


def environment(python: Path | None, imported: Iterable[str]) -> Environment:
    """Describes `python`, by default our own, for a script that has `imported` these modules."""
    # Not resolved: the link is what makes it a virtual environment's.
    path = Path(shutil.which(python or sys.executable) or python or "").absolute()
    release, installed = _describe(path)
    modules = sorted(set(imported) - sys.stdlib_module_names)
    known = [name for each in PROJECTS for m in modules for name in each.packages.get(m, ())]
    versions = {name: installed[name] for name in [*known, *modules] if name in installed}
    main = next((name for name in known if name in versions), None)
    about = f"Python {release} ({path})"
    return Environment(
        versions[main] if main else release,
        path.parent,
        f"{main} {versions[main]} in {about}" if main else about,
        python=path,
        packages=(
            *(f"{name} {version}" for name, version in versions.items()),
            f"Python {release}",
        ),
    )


@functools.cache
def _describe(python: Path) -> tuple[str, dict[str, str]]:
    answer = process.run([python, "-c", _DESCRIBE], limits=process.Limits(seconds=60))
    try:
        release, versions = json.loads(answer.stdout.splitlines()[-1])
    except (IndexError, TypeError, ValueError):
        release, versions = (), {}
    if tuple(release) < _OLDEST:
        raise TriageError(
            f"{python} did not answer as Python 3.9 or later.", "Check the path after --python."
        )
    names = {name.lower().replace("_", "-"): version for name, version in versions.items()}
    return ".".join(map(str, release)), names
