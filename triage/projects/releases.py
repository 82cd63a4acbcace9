"""A project's published releases, which of them a report points to, and leave to fetch them."""

import datetime
import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from packaging.version import Version

from triage.core.outcome import Frame
from triage.projects.toolchain import Toolchain
from triage.system.progress import Progress, silent

_SHORTEST_COMMIT = 7


@dataclass(frozen=True)
class Downloads:
    """`find_links` are pages or folders with more wheels. Folders are used even `offline`."""

    offline: bool = False
    find_links: tuple[str, ...] = ()
    progress: Progress = silent
    deadline: float | None = None


DEFAULT_DOWNLOADS = Downloads()


@dataclass(frozen=True)
class VersionClues:
    """What a report tells of the release that it was filed against."""

    versions: tuple[str, ...] = ()
    """Pip versions and rc strings: `3.9.0`, `20240410.859`, `3.11.0rc20260316`."""
    commits: tuple[str, ...] = ()
    """Whole or abbreviated."""
    written: datetime.date | None = None


@dataclass(frozen=True)
class Release:
    """A published release. `rc` is the version that it prints, and `date` the day of its build.

    `build_id` and `dump_offsets` are those of the x86-64 Linux compiler library. The offsets are
    the return addresses in the crash handler, with which each of its stack dumps begins. The
    landmarks are one such offset in the libraries for Arm.
    """

    version: str
    rc: str
    date: datetime.date
    commit: str
    build_id: str = ""
    dump_offsets: tuple[int, ...] = ()
    has_runtime: bool = True
    arm_linux_landmark: int | None = None
    macos_landmark: int | None = None


class Releases(ABC):
    """The capability to run other versions of a project. Only `resolve` downloads."""

    repository: str
    """The URL under which its commits can be compared."""
    nightly_page: str | None = None
    """The page that `--nightlies` stands for."""
    are_packages = False
    """Whether a script can be run on a release, by putting its folder on PYTHONPATH."""

    @abstractmethod
    def all(self) -> Sequence[Release]:
        """Every published release, oldest first."""

    @abstractmethod
    def resolve(self, name: str, downloads: Downloads) -> Toolchain:
        """The release's toolchain, which is fetched if it is not here."""

    @abstractmethod
    def is_cached(self, version: str) -> bool:
        """Whether `resolve` has this release without downloading it."""

    def pip_version(self, name: str) -> str | None:
        """The version that `resolve` takes for this name, or None if the name is no version."""
        return next((each.version for each in self.all() if name in (each.version, each.rc)), None)

    def by_version(self, name: str) -> Release | None:
        """The release with this pip version or rc string."""
        return next((each for each in self.all() if each.version == self.pip_version(name)), None)

    def age_key(self, version: str) -> tuple[bool, Version]:
        """Sorts pip versions oldest first."""
        return True, Version(version)

    def build_date(self, version: str) -> datetime.date | None:
        """The day of the build, if its version has one in it."""
        return None

    def nightlies(self, downloads: Downloads) -> list[Release]:
        """The unpublished builds that `downloads` can bring, oldest first, without commits."""
        return []

    def commit_of(self, toolchain: Toolchain) -> str:
        """The commit that a build says it is of, or nothing."""
        return ""

    def dumped_by(self, frames: Sequence[Frame]) -> list[Release]:
        """The releases whose binaries can have printed this stack."""
        return []

    def named(self, clues: VersionClues) -> list[Release]:
        """The releases that the clues name exactly."""
        commits = {each[:_SHORTEST_COMMIT].lower() for each in clues.commits}
        built = (each for each in self.all() if each.commit[:_SHORTEST_COMMIT] in commits)
        return list(dict.fromkeys([*filter(None, map(self.by_version, clues.versions)), *built]))

    def likely(self, clues: VersionClues) -> list[Release]:
        """Every release, those that most likely show the reported bug first."""
        exact, position = self.named(clues), self.position(clues)
        ranked = self.spread() if position is None else _outward(self.all(), position)
        return list(dict.fromkeys([*exact, *ranked]))

    def spread(self, before: datetime.date = datetime.date.max) -> list[Release]:
        """The releases up to that day, in an order that soon reaches every age."""
        return _spread([each for each in reversed(self.all()) if each.date <= before])

    def position(self, clues: VersionClues) -> int | None:
        """How many releases are no newer than what the reporter had."""
        releases = self.all()
        if exact := self.named(clues):
            return releases.index(exact[0]) + 1
        if built := next(filter(None, map(self.build_date, clues.versions)), None):
            return sum(release.date <= built for release in releases)
        numbered = [Version(r.version) for r in releases if not self.build_date(r.version)]
        for version in map(Version, filter(None, map(self.pip_version, clues.versions))):
            # Any other number is more likely some other package's.
            if numbered[0].major <= version.major <= numbered[-1].major + 1:
                return len(releases) - sum(other > version for other in numbered)
        return sum(each.date <= clues.written for each in releases) if clues.written else None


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
