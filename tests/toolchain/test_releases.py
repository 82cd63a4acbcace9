"""The table of releases, and the choice among them."""

import dataclasses
import datetime

import refresh_releases
from hypothesis import given
from hypothesis import strategies as st

from triage.core.outcome import Frame
from triage.projects.iree import dumps, find, releases
from triage.projects.releases import VersionClues
from triage.projects.table import IREE

ALL = releases.all_releases()
RELEASE = st.sampled_from(ALL)
DAYS = st.dates(datetime.date(2020, 1, 1), datetime.date(2030, 1, 1))
VERSIONS = st.from_regex(r"v?\d{1,9}(\.\d{1,6}){0,3}(rc\d{1,9})?", fullmatch=True) | st.text()
CLUES = st.builds(
    VersionClues,
    st.lists(VERSIONS, max_size=3).map(tuple),
    st.lists(st.text("0123456789abcdef"), max_size=2).map(tuple),
    st.none() | DAYS,
)


def test_table_is_ordered_and_complete():
    assert [r.date for r in ALL] == sorted(r.date for r in ALL)
    assert all(len(r.commit) == 40 and len(r.dump_offsets) >= 2 for r in ALL)
    assert len({r.dump_offsets for r in ALL}) == len({r.build_id for r in ALL})


def test_row_of_the_installed_release_is_what_the_script_makes():
    row = dataclasses.replace(releases.by_version("3.14.0"), **dict.fromkeys(releases.LANDMARKS))
    assert refresh_releases.describe(find.installed(), True) == row


@given(CLUES)
def test_any_clues_rank_each_release_once(clues):
    ranked = IREE.releases.likely(clues)
    assert len(ranked) == len(ALL) and set(ranked) == set(ALL)


@given(RELEASE, st.none() | DAYS, st.integers(7, 40))
def test_named_release_comes_first_whatever_the_date(release, written, length):
    for versions in (release.version, release.rc, f"v{release.version}"):
        assert IREE.releases.likely(VersionClues((versions,), (), written))[0] == release
    assert IREE.releases.likely(VersionClues((), (release.commit[:length],), written))[0] == release


@given(st.dates(ALL[0].date, ALL[-1].date - datetime.timedelta(1)))
def test_date_gives_the_release_before_it_then_the_one_after(day):
    before, after = IREE.releases.likely(VersionClues(written=day))[:2]
    assert before.date <= day < after.date
    assert ALL.index(after) == ALL.index(before) + 1


def test_nightly_lies_between_two_releases():
    ranked = IREE.releases.likely(VersionClues(("3.6.0rc20250620",)))
    assert [release.version for release in ranked[:2]] == ["3.5.0", "3.6.0"]


@given(DAYS)
def test_only_a_report_before_the_first_release_is_older_than_all(day):
    assert (IREE.releases.position(VersionClues(written=day)) == 0) == (day < ALL[0].date)


@given(RELEASE, st.integers(1, 1 << 35))
def test_handler_frames_point_to_their_release_wherever_it_was_loaded(release, page):
    frames = [
        Frame(index, "libIREECompiler.so", address=page * 4096 + offset)
        for index, offset in enumerate(release.dump_offsets)
    ]
    assert release in dumps.releases_matching(frames)
