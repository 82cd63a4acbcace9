"""The Python that would import the extensions, and what is installed in it."""

import json
import shutil
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from packaging.utils import canonicalize_name

from triage import process
from triage.errors import TriageError

_DESCRIBE = """
import importlib.machinery, json, sys, sysconfig
threads = "t" if sysconfig.get_config_var("Py_GIL_DISABLED") else ""
version = "%d.%d%s" % (sys.version_info[0], sys.version_info[1], threads)
print(json.dumps([sys.executable, version, importlib.machinery.EXTENSION_SUFFIXES, sys.path]))
"""


@dataclass(frozen=True)
class Interpreter:
    """A Python, with its `sys.path` as `folders`."""

    executable: Path
    version: str
    suffixes: tuple[str, ...]
    folders: tuple[Path, ...]
    is_chosen: bool
    """Whether the user named it. If not, it only stands in for the one that they will use."""

    def installed(self, name: str) -> Path | None:
        """The `.dist-info` folder of a distribution."""
        return self._distributions.get(canonicalize_name(name))

    @cached_property
    def _distributions(self) -> dict[str, Path]:
        found = (info for folder in self.folders[::-1] for info in folder.glob("*.dist-info"))
        return {canonicalize_name(info.stem.partition("-")[0]): info for info in found}


def describe(python: str | Path | None) -> Interpreter:
    """Runs a Python to learn its version and paths. It imports none of its packages."""
    program = Path(shutil.which(python or sys.executable) or python or sys.executable).absolute()
    answer = process.run([program, "-c", _DESCRIBE], limits=process.Limits(seconds=30))
    try:
        executable, version, suffixes, folders = json.loads(answer.stdout.splitlines()[-1])
    except (IndexError, TypeError, ValueError) as error:
        raise TriageError(
            f"{program} did not answer as a Python 3 interpreter.", "Check the path of --python."
        ) from error
    on_path = tuple(Path(folder).resolve() for folder in folders if folder)
    return Interpreter(Path(executable).resolve(), version, tuple(suffixes), on_path, bool(python))
