import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.corpus.entries import age, standing

RELEASES = ["20230815.614", "20241104.1068", "2.9.0", "3.9.0", "3.11.0", "3.15.0rc20270101", "main"]
RESULTS = st.sampled_from(["same", "different", "passes", "cannot-run"])


def test_dated_releases_come_before_numbered_ones_and_builds_last():
    assert sorted(set(RELEASES), key=age) == RELEASES


@pytest.mark.parametrize(
    ("history", "result", "status", "changed"),
    [
        ({"3.11.0": "same"}, "same", "still-failing", False),
        ({"3.11.0": "same"}, "passes", "fixed", True),
        ({"3.11.0": "same"}, "different", "failing-differently", True),
        ({"3.11.0": "same"}, "cannot-run", "cannot-run", True),
        ({"3.9.0": "same"}, "passes", "fixed", True),
        ({"3.9.0": "same", "3.11.0": "passes"}, "passes", "fixed", False),
        ({"3.9.0": "same", "3.10.0": "passes"}, "same", "regressed", True),
        ({"3.9.0": "same", "3.10.0": "passes", "3.11.0": "same"}, "same", "regressed", False),
        ({"3.9.0": "same", "3.14.0": "passes"}, "passes", "fixed", False),
        ({"3.9.0": "same", "3.14.0": "passes"}, "same", "still-failing", False),
        ({"3.14.0": "same"}, "passes", "not-affected", False),
        ({"3.14.0": "same"}, "cannot-run", "cannot-run", False),
        ({}, "passes", "not-affected", False),
    ],
)
def test_a_result_on_3_11(history, result, status, changed):
    judged = standing(history, "3.11.0", result)
    assert (judged.status, judged.changed) == (status, changed)


@given(st.dictionaries(st.sampled_from(RELEASES), RESULTS, min_size=1), RESULTS)
def test_on_a_recorded_release_only_the_recorded_result_is_no_change(history, result):
    history = dict(sorted(history.items(), key=lambda item: age(item[0])))
    for release, recorded in history.items():
        assert standing(history, release, result).changed == (result != recorded)
