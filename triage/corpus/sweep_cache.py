"""Findings that earlier sweeps made, in the user's cache: one small file each."""

import contextlib
import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

from triage.corpus.entries import Entry
from triage.corpus.file_bundle import files_in
from triage.corpus.results import Finding
from triage.files import cache_folder, write_atomically
from triage.folder.record import CASE_FILE


def digest_of(entry: Entry) -> str:
    """Of all that decides what a case does; not of its name, origins and recorded results."""
    record = entry.record
    case = replace(record.case, program=Path(record.case.program.name))
    digest = hashlib.sha256(repr((case, record.failure, record.limits, record.tolerance)).encode())
    for name, path in files_in(entry.folder).items():
        if name != CASE_FILE:
            with path.open("rb") as file:
                digest.update(repr(name).encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def place_for(*key: object) -> Path:
    return cache_folder("findings") / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.json"


def recall(place: Path) -> Finding | None:
    try:
        finding = Finding(**json.loads(place.read_bytes()))
        return replace(finding, notes=tuple(finding.notes))
    except (OSError, ValueError, TypeError):
        return None


def remember(place: Path, finding: Finding) -> None:
    """What a machine lacks it may have next time. A full cache costs only time."""
    if not finding.unsupported:
        with contextlib.suppress(OSError):
            write_atomically(place, json.dumps(asdict(finding)))
