"""Searches, caches and keeps the best.

Candidates run ahead in parallel, but their answers are taken in the order of submission, so the
result is the same for any number of jobs.
"""

import hashlib
import itertools
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Generic

from reducers.cache import Cache
from reducers.model import Answer, Oracle, P, Pass, Schedule
from reducers.search import Cursor


@dataclass
class Effort:
    """What the reductions of one case share: their settings, their cache and their counts."""

    jobs: int = 1
    deadline: float | None = None
    """On the clock of `time.monotonic`."""
    most_calls: int | None = None
    cache: Cache = field(default_factory=Cache)
    oracle_calls: int = 0
    speculative_calls: int = 0
    cut_short: bool = False

    def seconds_left(self) -> float | None:
        return None if self.deadline is None else max(self.deadline - time.monotonic(), 0)


@dataclass(frozen=True)
class _Trial(Generic[P]):
    candidate: P
    key: str
    resume: Cursor | None
    answer: Future[Answer]


class Engine(Generic[P]):
    """Reduces one program, which the oracle is known to accept.

    `context` names whatever else the answers depend on. `observe` is told the pass and the best
    program after every answer. `best` is valid at any moment, also after an interrupt.
    """

    def __init__(
        self,
        program: P,
        oracle: Oracle[P],
        effort: Effort | None = None,
        context: str = "",
        observe: Callable[[str, P], None] = lambda _pass_name, _best: None,
    ) -> None:
        self.best = program
        self._oracle = oracle
        self._effort = effort or Effort()
        self._context = context
        self._observe = observe

    def run(self, schedule: Schedule[P]) -> P:
        with ThreadPoolExecutor(self._effort.jobs) as self._pool:
            try:
                for opener in schedule.opening:
                    self._run_pass(opener)
                self._until_stuck(schedule.tiers, self._run_tier)
            except TimeoutError:
                self._effort.cut_short = True
        return self.best

    def _run_tier(self, tier: Sequence[Pass[P, Any]]) -> None:
        self._until_stuck(tier, self._run_pass)

    def _until_stuck(self, parts: Sequence[Any], run: Callable[[Any], None]) -> None:
        idle = 0
        for part in itertools.cycle(parts):
            before = self.best
            run(part)
            idle = idle + 1 if self.best is before else 0
            if idle == len(parts):
                return

    def _run_pass(self, current: Pass[P, Any]) -> None:
        cursor: Cursor | None = Cursor()
        while cursor is not None and (won := self._first_success(current, cursor)):
            self.best, cursor = won.candidate, won.resume
            self._observe(current.name, self.best)

    def _first_success(self, current: Pass[P, Any], cursor: Cursor) -> _Trial[P] | None:
        cancel = threading.Event()
        trials = self._submit(current, cursor, cancel)
        pending: deque[_Trial[P]] = deque()
        # Twice the jobs, so that a slow candidate at the head leaves no core idle.
        ahead = 2 * self._effort.jobs - 1
        try:
            while True:
                while len(pending) < ahead and not any(map(_has_won, pending)):
                    if (trial := next(trials, None)) is None:
                        break
                    pending.append(trial)
                if not pending:
                    return None
                if self._take_answer(pending[0]) is Answer.SAME:
                    return pending.popleft()
                pending.popleft()
                self._observe(current.name, self.best)
        finally:
            cancel.set()
            for trial in pending:
                if not trial.answer.cancel() and self._effort.cache.get(trial.key) is None:
                    self._effort.speculative_calls += 1

    def _submit(
        self, current: Pass[P, Any], cursor: Cursor, cancel: threading.Event
    ) -> Iterator[_Trial[P]]:
        sites = current.sites(self.best)
        seen = set()
        for step in current.search(len(sites), cursor):
            if self._effort.seconds_left() == 0:
                raise TimeoutError
            candidate = current.apply(self.best, [sites[index] for index in step.chosen])
            if candidate is None or candidate.size >= self.best.size:
                continue
            key = hashlib.sha256(f"{self._context} {candidate.digest}".encode()).hexdigest()[:24]
            if key in seen:
                continue
            seen.add(key)
            answer: Future[Answer] = Future()
            if known := self._effort.cache.get(key):
                answer.set_result(known)
            else:
                answer = self._pool.submit(self._oracle, candidate, cancel)
            yield _Trial(candidate, key, step.resume, answer)

    def _take_answer(self, trial: _Trial[P]) -> Answer:
        if self._effort.oracle_calls == self._effort.most_calls:
            raise TimeoutError
        answer = trial.answer.result(self._effort.seconds_left())
        if self._effort.cache.get(trial.key) is None:
            self._effort.oracle_calls += 1
            self._effort.cache.put(trial.key, answer)
        return answer


def _has_won(trial: _Trial[P]) -> bool:
    return trial.answer.done() and trial.answer.result() is Answer.SAME
