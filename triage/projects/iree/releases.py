"""The published releases, and which of them a report points to. Nothing here downloads."""

import csv
import datetime
import functools
import re
from pathlib import Path

from packaging.version import Version

from triage.projects.releases import Release

TABLE = Path(__file__).with_name("releases.csv")
LANDMARKS = ("arm_linux_landmark", "macos_landmark")

_NAME = re.compile(r"(?:v|iree-|candidate-)?(\d{1,8}(?:\.\d{1,5}){1,2}(?:rc\d{1,8})?)", re.ASCII)
_DATE_IN_VERSION = re.compile(r"(?:^|rc|dev)(20\d{6})(?!\d)")


@functools.cache
def all_releases() -> tuple[Release, ...]:
    """Every release in the table, oldest first."""
    return read_table(TABLE)


def newest() -> Release:
    return all_releases()[-1]


def read_table(path: Path) -> tuple[Release, ...]:
    """Reads the releases in a file of the form of releases.csv."""
    return tuple(
        Release(
            row["version"],
            row["rc"],
            datetime.date.fromisoformat(row["date"]),
            row["commit"],
            row["build_id"],
            tuple(int(offset, 16) for offset in row["dump_offsets"].split()),
            row["has_runtime"] == "yes",
            *(int(row[name], 16) if row.get(name) else None for name in LANDMARKS),
        )
        for row in csv.DictReader(path.read_text().splitlines())
    )


def parse_version(name: str) -> Version | None:
    """The version in the name of a release or its tag: `v3.9.0`, `candidate-20240410.859`."""
    match = _NAME.fullmatch(name.strip())
    return Version(match[1]) if match else None


def is_dated(version: Version) -> bool:
    """Whether it is of the old form, `20240410.859`."""
    return version.major > 20000000


def age_key(version: str) -> tuple[bool, Version]:
    """Sorts pip versions oldest first, though the dated ones have the larger numbers."""
    return not is_dated(Version(version)), Version(version)


def by_version(name: str) -> Release | None:
    """The release with this pip version or rc string."""
    version = parse_version(name)
    return next((r for r in all_releases() if version in (Version(r.version), Version(r.rc))), None)


def build_date(version: str) -> datetime.date | None:
    """The day in a dated version or an rc string."""
    match = _DATE_IN_VERSION.search(version.removeprefix("candidate-").removeprefix("v"))
    try:
        return datetime.date.fromisoformat(match[1]) if match else None
    except ValueError:
        return None
