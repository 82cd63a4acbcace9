"""Which releases to try for a report, given the role that it gives each version."""

from collections.abc import Iterable

from triage.core.kinds.table import kind_of
from triage.projects.iree import dumps, releases
from triage.projects.releases import Release, VersionClues
from triage.projects.table import IREE
from triage.sources.source import Source


def likely_versions(source: Source) -> list[str]:
    """The releases to try, in order. A stack dump knows its release better than its reporter."""
    if (clues := source.version) is None:
        return []
    dumped = (r for claim in source.claimed for r in dumps.releases_matching(claim.frames))
    named = next(iter(IREE.releases.named(clues)), None)
    ranked = IREE.releases.likely(clues)
    if fixed := _nearest(source.fixed_in):
        ranked = ranked if clues.is_known else list(releases.all_releases()[::-1])
        ranked.sort(key=lambda release: release.date >= fixed[0].date and release != named)
    if working := _published(source.works_on):
        # If only a working release is named, the one after it is the first that may fail.
        is_alone = named in working
        ranked.sort(key=lambda r: r in working or (is_alone and r.date < working[0].date))
    if pair := compared_releases(source):
        ranked.insert(0, pair[1])
    ranked = [*sorted(dumped, key=lambda release: release != named), *ranked]
    return list(dict.fromkeys(release.version for release in ranked))


def compared_releases(source: Source) -> tuple[Release, Release] | None:
    """The release with the right results and the one with the wrong, if a report names both."""
    if source.version is None or not any(kind_of(c).is_in_results for c in source.claimed):
        return None
    right = _published((*source.works_on, *source.fixed_in))
    wrong = [release for release in _published(source.version.versions) if release not in right]
    if right and wrong:
        return right[0], wrong[0]
    if source.changed_between and len(wrong) == 2:
        older, newer = sorted(wrong, key=lambda release: release.date)
        return older, newer
    return None


def working_versions(source: Source) -> list[str]:
    """The published releases that the report says work, or have the fix."""
    return [release.version for release in _published((*source.works_on, *source.fixed_in))]


def _published(versions: Iterable[str]) -> list[Release]:
    return list(dict.fromkeys(filter(None, map(releases.by_version, versions))))


def _nearest(versions: Iterable[str]) -> list[Release]:
    """For each version, the first release that has all that it has."""
    found: list[Release] = []
    for version in versions:
        before = IREE.releases.likely(VersionClues((version,)))[0]
        later = (release for release in releases.all_releases() if release.date > before.date)
        found += filter(None, [releases.by_version(version) or next(later, None)])
    return found
