"""Whether two failures are one bug, on the stored failures of benchmarks/pairs."""

import pytest

from benchmarks.pairs.table import JUDGES, mistakes, pairs
from triage.core.kinds.table import signature_of
from triage.corpus.dedup import marks_of


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return pairs(tmp_path_factory.mktemp("pairs"))


def test_a_corpus_never_merges_two_bugs(table):
    assert sum(not pair.is_one_bug for pair in table) > 60
    assert list(map(str, mistakes(JUDGES["corpus add"], table)[0])) == []


def test_two_bugs_are_told_apart_by_their_logs_unless_those_say_the_same(table):
    def logs_differ(pair):
        one, other = (signature_of(each.record.failure) for each in (pair.one, pair.other))
        return one != other or "torch.constant" not in one.message

    merged = mistakes(JUDGES["repro"], table)[0]
    assert [str(pair) for pair in merged if logs_differ(pair)] == []


def test_under_one_pair_of_logs_of_one_bug_in_ten_is_taken_for_two(table):
    assert 10 * len(mistakes(JUDGES["repro"], table)[1]) < sum(pair.is_one_bug for pair in table)


def test_what_a_corpus_keeps_apart_of_one_bug_is_shown_as_related_unless_it_is_reworded(table):
    split = mistakes(JUDGES["corpus add"], table)[1]
    assert 14 * len(split) < sum(pair.is_one_bug for pair in table)
    unrelated = [pair for pair in split if not marks_of(pair.one) & marks_of(pair.other)]
    assert [str(p) for p in unrelated if p.one.record.toolchain == p.other.record.toolchain] == []
