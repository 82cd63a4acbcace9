"""Which releases to try for a report, and which of them a verdict must rest on."""

from collections.abc import Sequence
from dataclasses import replace

from triage.core.kinds.table import is_wrong_result
from triage.projects.releases import Downloads, Release, Releases, VersionClues
from triage.sources.source import Source
from triage.sources.text.versions import VersionRole

_MOST_REPORTED = 3
_BESIDE = {VersionRole.IN_A_REPLY: (0, -1), VersionRole.WORKS: (1, 0), VersionRole.FIXED: (-1, 0)}
"""Which releases may have the bug, counted from the version itself or the one before a nightly."""


def reported_versions(source: Source) -> list[str]:
    """The releases that the reporter had, as their stack dump or else their words show."""
    if not (releases := source.project.releases) or not (clues := source.version):
        return []
    named = releases.named(clues)
    dumped = [each for claim in source.claimed for each in releases.dumped_by(claim.frames)]
    if is_compared(source) and len(named) == len(source.versions) == 2 and not _has_values(source):
        named.sort(key=lambda each: each.date, reverse=True)  # The older one is the reference.
        del named[1:]
    likeliest = sorted(dumped, key=lambda each: each not in named)[:1] or named
    return [each.version for each in likeliest[:_MOST_REPORTED]]


def nightlies(source: Source, downloads: Downloads) -> list[str]:
    """The nightlies that the report names, if they are here or the user says where they are."""
    if not (releases := source.project.releases) or not (clues := source.version):
        return []
    named = filter(None, map(releases.pip_version, clues.versions))
    others = (each for each in named if not releases.by_version(each))
    has_page = downloads.find_links
    return [v for v in others if releases.is_cached(v) or (has_page and releases.build_date(v))]


def nearest_versions(source: Source) -> list[str]:
    """The releases just before and after the build or the day that the report names."""
    releases, clues = source.project.releases, source.version
    if not releases or not clues or (position := releases.position(clues)) is None:
        return []
    return [each.version for each in releases.all()[max(position - 1, 0) : position + 1]]


def why_no_release_fits(source: Source, tried: Sequence[str]) -> str | None:
    """Why the versions that were `tried` cannot stand in for a reporter's that is not published."""
    project, clues = source.project, source.version or VersionClues()
    named, releases = next(iter(clues.versions), None), project.releases
    about = f"The report is about {project.name} {named}"
    own_build = "Give such a build to " + ("--toolchain." if source.cases else "--python.")
    if not releases:
        majors = {version.partition(".")[0] for version in clues.versions}
        if tried[0].partition(".")[0] in majors or not (majors or clues.written or clues.commits):
            return None
        about = about if named else f"The report is about {project.name} of another day"
        return f"{about}, which is not here. {own_build}"
    position = releases.position(clues)
    if position == 0:
        return f"The report is older than every release on the package index. {own_build}"
    is_nightly = named and releases.build_date(named)
    if named and is_nightly and position == len(releases.all()):
        return f"{about}, which is newer than every release. Add --nightlies."
    if named and not is_nightly and releases.position(VersionClues((named,))) is not None:
        return f"{about}, which is not on the package index. {own_build}"
    told = {each for each, role in source.versions.items() if role is not VersionRole.REPORTED}
    if position is None and told.issuperset(tried):
        return f"Only {tried[0]} ran, which the reporter may not have. Give theirs to --toolchain."
    return None


def likely_versions(source: Source) -> list[str]:
    """Every release in the order to try them. A version's role moves it, and never drops it."""
    if not (releases := source.project.releases) or not (clues := source.version):
        return []
    first = reported_versions(source) or nearest_versions(source)
    named = [each.version for each in releases.named(clues)]
    beside = [each for item in source.versions.items() for each in _beside(releases, *item)]
    dated = nearest_versions(replace(source, version=VersionClues(written=clues.written)))
    ranked = releases.likely(clues)
    if beside and not first:  # Nothing but a reply's version is known, and the bug is older.
        ranked = releases.spread(before=beside[0].date)
    rest = (each.version for each in (*beside, *ranked, *releases.all()[::-1]))
    return list(dict.fromkeys([*first, *named, *dated, *rest]))


def _beside(releases: Releases, version: str, role: VersionRole) -> list[Release]:
    """The releases that may have the bug, going by a version that is not the reporter's."""
    position, published = releases.position(VersionClues((version,))), releases.all()
    if position is None:
        return []
    places = (position - 1 + offset for offset in _BESIDE.get(role, ()))
    return [published[at] for at in places if 0 <= at < len(published)]


def is_compared(source: Source) -> bool:
    """Whether the report is about wrong results."""
    return any(is_wrong_result(claim) for claim in source.claimed)


def _has_values(source: Source) -> bool:
    """Whether the report shows the wrong or the right results, by which each release is judged."""
    is_expected = any(case.call and case.call.expect for case in source.cases)
    return is_expected or any(claim.results for claim in source.claimed)


def reference_version(source: Source) -> str | None:
    """The release with the right results, where a report of wrong ones names a second release."""
    wrong = reported_versions(source)[:1] if is_compared(source) else []
    named = working_versions(source) if _has_values(source) else published(source, *VersionRole)
    others = (each for each in named if wrong and each not in wrong)
    return next(others, None)


def working_versions(source: Source) -> list[str]:
    """The published releases that the report says work, or have the fix."""
    return published(source, VersionRole.WORKS, VersionRole.FIXED)


def published(source: Source, *roles: VersionRole) -> list[str]:
    """The releases that the report names in one of these roles."""
    named = VersionClues(tuple(each for each, role in source.versions.items() if role in roles))
    releases = source.project.releases
    return [each.version for each in releases.named(named)] if releases else []
