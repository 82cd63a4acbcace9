"""The published releases, and which of them a report points to. Nothing here downloads."""

import csv
import datetime
import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from triage.projects.clues import VersionClues

TABLE = Path(__file__).with_name("releases.csv")
LANDMARKS = ("arm_linux_landmark", "macos_landmark")

_NAME = re.compile(r"(?:v|iree-|candidate-)?(\d{1,8}(?:\.\d{1,5}){1,2}(?:rc\d{1,8})?)", re.ASCII)
_DATE_IN_VERSION = re.compile(r"(?:^|rc|dev)(20\d{6})(?!\d)")
_SHORTEST_COMMIT = 7


@dataclass(frozen=True)
class Release:
    """A published release of IREE: one row of releases.csv.

    `rc` is the version that it was built as and prints; `date` is the day of that build.

    `build_id` and `dump_offsets` are those of the x86-64 Linux compiler library. The offsets are
    the return addresses in the crash handler, with which each of its stack dumps begins. The
    landmarks are one such offset in the libraries for Arm; see `dumps.landmark_of`.
    """

    version: str
    rc: str
    date: datetime.date
    commit: str
    build_id: str
    dump_offsets: tuple[int, ...]
    has_runtime: bool
    arm_linux_landmark: int | None = None
    macos_landmark: int | None = None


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


def named(clues: VersionClues) -> Release | None:
    """The release that the clues name exactly. If they name several, the first."""
    return next(_all_named(clues), None)


def likely(clues: VersionClues) -> list[Release]:
    """Every release, those that most likely show the reported bug first."""
    releases = all_releases()
    exact = list(_all_named(clues))
    if exact:
        ranked = _outward(releases, releases.index(exact[0]) + 1)
    elif (position := _position(clues)) is not None:
        ranked = _outward(releases, position)
    else:
        ranked = _spread(releases[::-1])
    return list(dict.fromkeys([*exact, *ranked]))


def older_than_all(clues: VersionClues) -> bool:
    """Whether the report predates everything that can be downloaded."""
    return named(clues) is None and _position(clues) == 0


def _all_named(clues: VersionClues) -> Iterator[Release]:
    yield from filter(None, map(by_version, clues.versions))
    for commit in clues.commits:
        if len(commit) >= _SHORTEST_COMMIT:
            yield from (r for r in all_releases() if r.commit.startswith(commit.lower()))


def _position(clues: VersionClues) -> int | None:
    """How many releases are no newer than what the reporter had."""
    releases = all_releases()
    for name in clues.versions:
        if built := build_date(name):
            return sum(release.date <= built for release in releases)
    for version in filter(None, map(parse_version, clues.versions)):
        numbered = [Version(r.version) for r in releases if not is_dated(Version(r.version))]
        # Any other number is more likely some other package's.
        if numbered[0] <= version and version.major <= numbered[-1].major + 1:
            return len(releases) - sum(other > version for other in numbered)
    if clues.written:
        return sum(release.date <= clues.written for release in releases)
    return None


def _outward(releases: Sequence[Release], position: int) -> list[Release]:
    """The one before `position`, the one after, and so on."""
    pairs = itertools.zip_longest(reversed(releases[:position]), releases[position:])
    return [release for pair in pairs for release in pair if release]


def _spread(newest_first: Sequence[Release]) -> list[Release]:
    """Steps that widen with age, as most reports are recent; then the middle of each gap."""
    count = len(newest_first)
    chosen = [index for index in (0, 3, 7, 13, 21) if index < count]
    while len(chosen) < count:
        rest = (index for index in range(count) if index not in chosen)
        # A gap among old releases counts for less than an equal one among new releases.
        chosen.append(max(rest, key=lambda i: min(abs(i - j) for j in chosen) / (i + 4)))
    return [newest_first[index] for index in chosen]
