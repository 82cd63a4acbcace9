"""The Python that would import the extensions, and what is installed in it."""

import json
import re
import shutil
import sys
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from packaging.tags import Tag
from packaging.utils import canonicalize_name

from triage.auditing.package import distributions_in
from triage.auditing.tags import are_compatible
from triage.system import process
from triage.system.errors import TriageError

_DESCRIBE = """
import importlib.machinery, json, sys, sysconfig
threads = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
version = "%d.%d%s" % (sys.version_info[0], sys.version_info[1], threads)
print(json.dumps([sys.executable, version, importlib.machinery.EXTENSION_SUFFIXES, sys.path,
                  sysconfig.get_platform()]))
"""


@dataclass(frozen=True)
class Interpreter:
    """A Python, with its `sys.path` as `folders`."""

    command: Path
    """The path to run it by. In a virtual environment that is a link to `executable`."""
    executable: Path
    platform: str
    version: str
    suffixes: tuple[str, ...]
    folders: tuple[Path, ...]
    is_chosen: bool
    """Whether the user named it. If not, it only stands in for the one that they will use."""

    def installed(self, name: str) -> Path | None:
        """The `.dist-info` folder of a distribution."""
        return self._distributions.get(canonicalize_name(name))

    def can_import(self, tags: Collection[Tag]) -> bool:
        """Whether a wheel with these tags is for this Python, system and processor."""
        digits = self.version.replace(".", "")
        own = Tag(
            f"cp{digits.removesuffix('t')}", f"cp{digits}", re.sub("[-.]", "_", self.platform)
        )
        return not tags or any(are_compatible(own, tag) for tag in tags)

    @cached_property
    def _distributions(self) -> dict[str, Path]:
        found = (distributions_in(folder).items() for folder in self.folders[::-1])
        return {name: info for items in found for name, info in items}


def describe(python: str | Path | None) -> Interpreter:
    """Runs a Python to learn its version and paths. It imports none of its packages."""
    program = Path(shutil.which(python or sys.executable) or python or sys.executable).absolute()
    answer = process.run([program, "-c", _DESCRIBE], limits=process.Limits(seconds=30))
    try:
        executable, version, suffixes, folders, platform = json.loads(
            answer.stdout.splitlines()[-1]
        )
    except (IndexError, TypeError, ValueError) as error:
        raise TriageError(
            f"{program} did not answer as a Python 3 interpreter.", "Check the path of --python."
        ) from error
    on_path = tuple(Path(folder).resolve() for folder in folders if folder)
    return Interpreter(
        program,
        Path(executable).resolve(),
        platform,
        version,
        tuple(suffixes),
        on_path,
        bool(python),
    )
