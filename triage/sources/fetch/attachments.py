"""The files that came with a report. Nothing outside their folders is ever found."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from triage.execution.gate import plain_file_in
from triage.projects.flag_roles import bare_name
from triage.system import process
from triage.system.files import decode

UPLOAD_SUFFIX = ".txt"
"""GitHub takes few kinds of file, so people upload `model.mlir.txt`."""
EXTERNAL_DATA = (".data", ".onnx_data", ".bin")
"""The suffixes of the files in which an ONNX model keeps its weights."""

_MOST_TEXT = 1 << 20
_LONGEST_NAME = 200
_MOST_NAMES = 500


@dataclass(frozen=True)
class Attachments:
    """The files that a report's commands may read: those beside it and those fetched for it."""

    beside: Path | None = None
    """The folder of the report itself, which may hold much else."""
    fetched: tuple[Path, ...] = ()
    """What we downloaded or unpacked for it."""

    def find(self, name: str) -> Path | None:
        """The file that a command means by `name`, wherever the reporter kept it."""
        bare = bare_name(name)
        for spelling in (bare, bare + UPLOAD_SUFFIX):
            if found := next(self._named(name, spelling), None):
                # The tools tell a file's format by its suffix.
                return found if spelling == bare else shutil.copyfile(found, new_file(bare))
        return None

    def text_of(self, name: str) -> str | None:
        """The first megabyte of an attached text file, or None if there is no such file."""
        if not (path := self.find(name)):
            return None
        with path.open("rb") as stream:
            return decode(stream.read(_MOST_TEXT))

    def _named(self, name: str, bare: str) -> Iterator[Path]:
        if self.beside:
            paths = (Path(name).parent / bare, Path(bare))
            found = filter(None, (plain_file_in(self.beside, path) for path in paths))
            yield from filter(Path.is_file, found)
        yield from (path for path in self.fetched if path.name == bare)


def names_in(text: str, suffix: re.Pattern[str]) -> list[str]:
    """The file names in `text` that end so, each once. Searching by suffix is the fast way."""
    ends = (found.end() for found in islice(suffix.finditer(text), _MOST_NAMES))
    words = (re.split(r"[^\w.-]", text[max(0, end - _LONGEST_NAME) : end])[-1] for end in ends)
    return [name for name in dict.fromkeys(words) if not name.startswith(".")]


def new_file(name: str) -> Path:
    """A new path in a scratch folder, whatever folders a stranger's `name` has."""
    bare = bare_name(re.sub(r"[^\w.+/\\-]", "_", name, flags=re.ASCII))
    return process.lasting_scratch() / bare[-_LONGEST_NAME:]
