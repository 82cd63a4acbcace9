"""Results of earlier sweeps and of unfinished batches, in the user's cache: one small file each."""

import contextlib
import hashlib
import json
import os
from pathlib import Path
from typing import TypeVar

import msgspec

from triage.corpus.entries import Entry
from triage.corpus.file_bundle import files_in
from triage.sources.folder import case_file
from triage.sources.folder.record import CASE_FILE, Record
from triage.system.files import cache_folder, write_atomically

T = TypeVar("T")


def digest_of(entry: Entry) -> str:
    """A digest of all that decides what a case does; not of its name, origins and results."""
    own = entry.record
    deciding = Record(own.case, own.failure, "", "", own.limits, own.tolerance, own.rate)
    digest = hashlib.sha256(case_file.dumps(deciding).encode())
    for name, path in files_in(entry.folder).items():
        if name != CASE_FILE:
            with path.open("rb") as file:
                digest.update(os.fsencode(name) + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def place_for(kind: str, **key: object) -> Path:
    """The file, in the cache's folder for its `kind`, for the result that these fields name."""
    digest = hashlib.sha256(json.dumps(key, default=str).encode()).hexdigest()
    return cache_folder(kind) / f"{digest[:32]}.json"


def recall(place: Path, type_: type[T]) -> T | None:
    """The result that is stored there. None if there is none, or it is damaged."""
    try:
        return msgspec.json.decode(place.read_bytes(), type=type_)
    except (OSError, msgspec.DecodeError):
        return None


def remember(place: Path, result: object) -> None:
    """Stores a dataclass. A full cache costs only time."""
    with contextlib.suppress(OSError):
        write_atomically(place, json.dumps(msgspec.to_builtins(result)))
