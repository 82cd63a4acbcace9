from hypothesis import given
from hypothesis import strategies as st

from triage.diagnosis.bisection import find_edge


def probing(truth):
    probes = []
    return probes, lambda index: probes.append(index) or truth[index]


@given(st.lists(st.sampled_from([True, False, None]), max_size=45), st.booleans())
def test_only_what_was_seen_is_reported(truth, last_first):
    probes, is_bad = probing(truth)
    bad, good = find_edge(len(truth), is_bad, last_first=last_first)
    assert len(probes) == len(set(probes))
    assert bad == -1 or (bad in probes and truth[bad] is True)
    if good is not None:
        assert good in probes
        assert truth[good] is False
        assert set(truth[bad + 1 : good]) <= {None}


@given(
    st.integers(0, 40), st.integers(1, 40), st.sets(st.integers(0, 79), max_size=2), st.booleans()
)
def test_a_true_edge_is_found_in_few_probes(bad_count, good_count, unknown, last_first):
    truth = [None if i in unknown else i < bad_count for i in range(bad_count + good_count)]
    probes, is_bad = probing(truth)
    last_bad = max((i for i, each in enumerate(truth) if each), default=-1)
    first_good = truth.index(False) if False in truth else None
    assert find_edge(len(truth), is_bad, last_first=last_first) == (last_bad, first_good)
    assert len(probes) <= 15


def test_a_long_row_that_cannot_tell_is_not_all_downloaded():
    probes, is_bad = probing([True] * 2 + [None] * 38)
    assert find_edge(40, is_bad) == (1, None)
    assert len(probes) <= 6


def test_nor_is_one_that_a_long_step_has_jumped_into():
    probes, is_bad = probing([True] * 18 + [None] * 22)
    assert find_edge(40, is_bad) == (17, None)
    assert len(probes) <= 12
