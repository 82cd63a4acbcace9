"""Unpacking an attached archive. Its members' paths, links and modes are never used."""

import gzip
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from triage.sources.fetch.attachments import new_file
from triage.system.errors import TriageError

SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".tar.xz", ".tar.bz2")
MOST_BYTES = 1 << 30

_MOST_MEMBERS = 500
_CHUNK = 1 << 20
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError)
_BY_HAND = "Unpack what is needed yourself, beside the report."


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
