"""What a case is recorded to do on each release, and how a new result stands to that."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from packaging.version import Version

from triage.corpus.entries import Entry
from triage.projects.table import DEFAULT
from triage.sources.folder.record import Record

SAME, DIFFERENT, PASSES, CANNOT_RUN = "same", "different", "passes", "cannot-run"

History = Mapping[str, str]
"""Results by release."""


class Status(StrEnum):
    """How a result stands to what the case has recorded."""

    STILL_FAILING = "still-failing"
    FIXED = "fixed"
    FAILING_DIFFERENTLY = "failing-differently"
    REGRESSED = "regressed"
    CANNOT_RUN = "cannot-run"
    NOT_AFFECTED = "not-affected"
    """It passes, on a release before the bug or a target without it."""


@dataclass(frozen=True)
class Standing:
    """How a new result stands to what was recorded."""

    status: Status
    changed: bool = False
    expected: str | None = None
    """What is recorded for the release, or else for the last one before it."""


def age(release: str) -> tuple[int, Version]:
    """A key that sorts releases oldest first. A build without a version counts as the newest."""
    if (releases := DEFAULT.releases) and (version := releases.pip_version(release)):
        return releases.age_key(version)
    return 2, Version("0")


def history_of(entry: Entry, target: str | None = None) -> History:
    """What the case does on each release: on its own target, unless another is named."""
    record, other = entry.record, _if_other(entry, target)
    first = record.targets.get(other) if other else SAME
    # When a case is reduced, a target that cannot run is one whose device is missing.
    results = {record.toolchain: first} if first and first != CANNOT_RUN else {}
    for key, result in record.releases.items():
        release, _, on = key.partition("/")
        if on == other:
            results[release] = result
    return dict(sorted(results.items(), key=lambda item: age(item[0])))


def with_result(entry: Entry, release: str, target: str | None, result: str) -> Record:
    """The record with one more result. Another target than its own goes under `RELEASE/TARGET`."""
    if history_of(entry, target).get(release) == result:
        return entry.record
    key = "/".join(filter(None, (release, _if_other(entry, target))))
    results = {**entry.record.releases, key: result}
    in_order = sorted(results, key=lambda key: (age(key.partition("/")[0]), key))
    return replace(entry.record, releases={key: results[key] for key in in_order})


def standing(history: History, release: str, result: str) -> Standing:
    """Judges a result. A release with no record is expected to do as a neighbour does."""
    earlier = [seen for other, seen in history.items() if age(other) < age(release)]
    later = [seen for other, seen in history.items() if age(other) > age(release)]
    expected = history.get(release) or next(reversed(earlier), None)
    # Between two results that differ, the edge had to be somewhere.
    allowed = {expected} if release in history else {expected, *later[:1]}
    changed = expected is not None and result not in allowed
    if result == SAME:
        was_fixed = SAME in earlier and earlier[-1] == PASSES and release in history
        came_back = was_fixed or (changed and expected == PASSES)
        status = Status.REGRESSED if came_back else Status.STILL_FAILING
    elif result == PASSES:
        had_it = SAME in earlier or (changed and expected in (SAME, DIFFERENT))
        status = Status.FIXED if had_it else Status.NOT_AFFECTED
    else:
        status = Status.FAILING_DIFFERENTLY if result == DIFFERENT else Status.CANNOT_RUN
    return Standing(status, changed, expected)


def _if_other(entry: Entry, target: str | None) -> str:
    return target if target and target != entry.target else ""
