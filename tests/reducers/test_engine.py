import itertools
import threading
import time
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reducers import model
from reducers.engine import Cache, Effort, Engine
from reducers.model import Answer, Pass, Schedule


@dataclass(frozen=True)
class Numbers:
    items: tuple

    @property
    def size(self):
        return len(self.items), sum(self.items)

    @property
    def digest(self):
        return repr(self.items)


def positions(numbers):
    return range(len(numbers.items))


def drop(numbers, chosen):
    return Numbers(tuple(n for i, n in enumerate(numbers.items) if i not in chosen))


def grow(numbers, _chosen):
    return Numbers((*numbers.items, 1))


def schedule(order=model.in_chunks):
    return Schedule([[Pass("drop", positions, drop, order)], [Pass("grow", positions, grow)]])


def holding(needed):
    return lambda n, _cancel: Answer.SAME if needed <= set(n.items) else Answer.PASSES


def erratic(start, seed):
    """Not monotone, as real failures are not."""

    def oracle(numbers, _cancel):
        choices = [Answer.SAME, *Answer]
        return Answer.SAME if numbers == start else choices[hash((seed, numbers.items)) % 6]

    return oracle


programs = st.lists(st.integers(0, 50), max_size=30).map(lambda items: Numbers(tuple(items)))
orders = st.sampled_from([model.in_chunks, model.narrowing, model.one_by_one])


@given(programs, st.integers(), orders)
def test_it_ends_never_grows_and_never_loses_the_failure(start, seed, order):
    oracle, seen = erratic(start, seed), [start]
    engine = Engine(start, oracle, observe=lambda _name, best: seen.append(best))
    best = engine.run(schedule(order))
    assert all(b.size <= a.size for a, b in itertools.pairwise(seen))
    assert all(oracle(each, None) is Answer.SAME for each in seen)
    assert all(oracle(drop(best, [i]), None) is not Answer.SAME for i in positions(best))


@given(programs, st.integers(), st.integers(2, 5))
def test_the_result_and_the_calls_are_the_same_at_any_number_of_jobs(start, seed, jobs):
    efforts = Effort(1), Effort(jobs)
    results = {Engine(start, erratic(start, seed), e).run(schedule()) for e in efforts}
    assert len(results) == 1
    assert efforts[0].oracle_calls == efforts[1].oracle_calls
    assert efforts[0].speculative_calls == 0


@given(st.sets(st.integers(0, 199), max_size=3), orders)
def test_only_what_is_needed_is_left(needed, order):
    best = Engine(Numbers(tuple(range(200))), holding(needed)).run(schedule(order))
    assert set(best.items) == needed


@pytest.mark.parametrize("culprit", [0, 777, 4095])
def test_one_culprit_costs_calls_in_the_logarithm_of_the_size(culprit):
    effort = Effort()
    Engine(Numbers(tuple(range(4096))), holding({culprit}), effort).run(schedule(model.narrowing))
    assert effort.oracle_calls <= 2 * 12 + 1


@pytest.mark.parametrize("calls_before_the_cut", [0, 1, 5, 12])
def test_a_journal_resumes_to_the_same_result_without_repeating_a_call(
    tmp_path, calls_before_the_cut
):
    start, oracle, journal = Numbers(tuple(range(64))), holding({3, 40}), tmp_path / "journal"
    whole, first = Effort(), Effort(most_calls=calls_before_the_cut, cache=Cache(journal))
    expected = Engine(start, oracle, whole).run(schedule())
    Engine(start, oracle, first).run(schedule())
    with journal.open("a") as file:
        file.write("\n0123abc sa")  # Torn by a crash.
    second = Effort(cache=Cache(journal))
    assert Engine(start, oracle, second).run(schedule()) == expected
    assert (first.cut_short, second.cut_short) == (True, False)
    assert first.oracle_calls + second.oracle_calls == whole.oracle_calls


def test_a_spare_job_looks_ahead_into_the_next_pass():
    both_running = threading.Barrier(2)

    def oracle(_numbers, _cancel):
        both_running.wait(60)
        return Answer.PASSES

    tiers = [[Pass(f"drop {n}", lambda _, n=n: [n], drop)] for n in (0, 1)]
    effort = Effort(2)
    Engine(Numbers((1, 2)), oracle, effort).run(Schedule(tiers))
    assert effort.oracle_calls == 2


def test_a_deadline_cancels_the_run_in_progress():
    def stuck(_numbers, cancel):
        assert cancel.wait(60)
        return Answer.SAME

    start, effort = Numbers((1, 2)), Effort(deadline=time.monotonic() + 0.05)
    assert Engine(start, stuck, effort).run(schedule()) == start
    assert effort.cut_short
