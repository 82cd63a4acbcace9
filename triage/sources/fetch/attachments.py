"""The files that came with a report, archives unpacked. Nothing outside their folders is read."""

import gzip
import lzma
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from triage.execution.gate import plain_file_in
from triage.projects.flag_roles import bare_name
from triage.system import process
from triage.system.errors import TriageError
from triage.system.files import decode

UPLOAD_SUFFIX = ".txt"
"""GitHub takes few kinds of file, so people upload `model.mlir.txt`."""
EXTERNAL_DATA = (".data", ".onnx_data", ".bin")
"""The suffixes of the files in which an ONNX model keeps its weights."""
_MOST_TEXT = 1 << 20
_LONGEST_NAME = 200
_MOST_NAMES = 500
ARCHIVES = (".zip", ".tar", ".tgz", ".gz", ".tar.xz", ".tar.bz2")
MOST_BYTES = 1 << 30
_MOST_MEMBERS = 500
_CHUNK = 1 << 20
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)
_BY_HAND = "Unpack what is needed yourself, beside the report."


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
            paths = (Path(name).parent / spelling, Path(spelling))
            found = [plain_file_in(self.beside, path) for path in paths] if self.beside else []
            found += (path for path in self.fetched if path.name == spelling)
            if file := next((path for path in found if path and path.is_file()), None):
                # The tools tell a file's format by its suffix.
                return file if spelling == bare else shutil.copyfile(file, new_file(bare))
        return None

    def text_of(self, name: str) -> str | None:
        """The first megabyte of an attached text file, or None if there is no such file."""
        if not (path := self.find(name)):
            return None
        with path.open("rb") as stream:
            return decode(stream.read(_MOST_TEXT))


def names_in(text: str, suffix: re.Pattern[str]) -> list[str]:
    """The file names in `text` that end so, each once. Searching by suffix is the fast way."""
    ends = (found.end() for found in islice(suffix.finditer(text), _MOST_NAMES))
    words = (re.split(r"[^\w.-]", text[max(0, end - _LONGEST_NAME) : end])[-1] for end in ends)
    return [name for name in dict.fromkeys(words) if not name.startswith(".")]


def new_file(name: str) -> Path:
    """A new path in a scratch folder, whatever folders a stranger's `name` has."""
    bare = bare_name(re.sub(r"[^\w.+/\\-]", "_", name, flags=re.ASCII))
    return process.lasting_scratch() / bare[-_LONGEST_NAME:]


def unpack_all(files: Sequence[Path]) -> tuple[list[Path], list[str]]:
    """The files with each archive's members in its place, and why any could not be unpacked."""
    result: list[Path] = []
    problems = []
    for file in files:
        room = MOST_BYTES - sum(each.stat().st_size for each in result if each not in files)
        try:
            result += unpack(file, room) if file.name.endswith(ARCHIVES) else [file]
        except TriageError as error:
            problems.append(str(error))
    # Each file has a folder of its own, and an ONNX model looks for its data beside it.
    if model := next((file for file in result if file.suffix == ".onnx"), None):
        for at, file in enumerate(result):
            if file.suffix in EXTERNAL_DATA and not model.with_name(file.name).exists():
                result[at] = shutil.copyfile(file, model.with_name(file.name))
    return result, problems


def unpack(archive: Path, limit: int = MOST_BYTES) -> list[Path]:
    """Unpacks each regular file into a scratch folder, under its bare name, up to `limit` bytes."""
    files = []
    try:
        for count, (name, member) in enumerate(_members(archive)):
            if count >= _MOST_MEMBERS:
                raise TriageError(f"{archive.name} has over {_MOST_MEMBERS} members.", _BY_HAND)
            if member is None:
                continue
            files.append(new_file(name))
            with member, files[-1].open("wb") as copy:
                while limit >= 0 and (chunk := member.read(_CHUNK)):
                    limit -= copy.write(chunk)
            if limit < 0:
                raise TriageError(f"{archive.name} unpacks to more than the limit.", _BY_HAND)
    except (*_DAMAGE, OSError, RuntimeError, ValueError) as error:
        raise TriageError(f"Cannot unpack {archive.name}: {error}.", _BY_HAND) from error
    return [file for file in files if not file.name.startswith(".")]


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes] | gzip.GzipFile | None]]:
    """With None for a folder, a link or a device."""
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for info in zipped.infolist():
                is_plain = not (info.is_dir() or stat.S_ISLNK(info.external_attr >> 16))
                yield info.filename, zipped.open(info) if is_plain else None
    elif archive.suffix == ".gz" and not archive.name.endswith(".tar.gz"):
        with gzip.open(archive) as member:
            yield archive.stem, member
    else:
        with tarfile.open(archive, "r|*") as tar:
            for entry in tar:
                if entry.size and not entry.isfile():  # Skipping it would unpack it uncounted.
                    raise tarfile.TarError(f"{entry.name[:80]} is not a regular file")
                yield entry.name, tar.extractfile(entry) if entry.isfile() else None
