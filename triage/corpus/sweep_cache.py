"""Findings that earlier sweeps made, in the user's cache: one small file each."""

import contextlib
import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path

import msgspec

from triage.corpus.entries import Entry
from triage.corpus.file_bundle import files_in
from triage.corpus.results import Finding
from triage.sources.folder import case_file
from triage.sources.folder.record import CASE_FILE, Record
from triage.system.files import cache_folder, write_atomically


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


def place_for(**key: object) -> Path:
    """The file for the finding that these fields name."""
    digest = hashlib.sha256(json.dumps(key, default=str).encode()).hexdigest()
    return cache_folder("findings") / f"{digest[:32]}.json"


def recall(place: Path) -> Finding | None:
    """The finding that is stored there. None if there is none, or it is damaged."""
    try:
        return msgspec.json.decode(place.read_bytes(), type=Finding)
    except (OSError, msgspec.DecodeError):
        return None


def remember(place: Path, finding: Finding) -> None:
    """Stores the finding, unless it is about this machine. A full cache costs only time."""
    if not finding.unsupported:
        with contextlib.suppress(OSError):
            write_atomically(place, json.dumps(asdict(finding)))
