"""Searches, caches answers in a journal, and keeps the best.

The search is deterministic, so resuming is running it again: known answers cost nothing.

The turns of the passes are listed as if nothing will be gained, so that the engine can look ahead
into the next passes. After a gain they are listed anew, from the turn that won.

Candidates run ahead in parallel, but their answers are taken in the order of submission, so the
result is the same for any number of jobs.
"""

import hashlib
import re
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Generic

from reducers.model import Answer, Cursor, Oracle, P, Pass, Schedule


class Cache(dict[str, Answer]):
    """Answers by key. The journal has one `KEY ANSWER` line each, and may end in a torn one."""

    def __init__(self, journal: Path | None = None) -> None:
        self._journal = journal
        lines = journal.read_text(errors="replace") if journal and journal.exists() else ""
        known = re.findall(rf"^(\S+) ({'|'.join(Answer)})$", lines, re.MULTILINE)
        super().__init__((key, Answer(word)) for key, word in known)

    def put(self, key: str, answer: Answer) -> None:
        self[key] = answer
        if self._journal:
            with self._journal.open("a") as journal:
                journal.write(f"\n{key} {answer}")


@dataclass(frozen=True)
class Turn(Generic[P]):
    """`reducer` is pass number `place` of its `tier`, which is None for the opening."""

    reducer: Pass[P, Any]
    tier: int | None
    place: int
    cursor: Cursor = Cursor()  # noqa: RUF009 (it is a tuple)


def first_turns(schedule: Schedule[P]) -> list[Turn[P]]:
    """The opening passes, and then every tier."""
    return [*_turns_of(schedule, None), *_round(schedule, 0)]


def turns_after(schedule: Schedule[P], won: Turn[P], resume: Cursor | None) -> list[Turn[P]]:
    """The rest of the pass that won, then all of its tier again, then all of every tier."""
    rest = [] if resume is None else [replace(won, cursor=resume)]
    if won.tier is None:
        return rest + first_turns(schedule)[won.place + 1 :]
    tier, following = _turns_of(schedule, won.tier), won.place + 1
    return [*rest, *tier[following:], *tier[:following], *_round(schedule, won.tier + 1)]


def _round(schedule: Schedule[P], first_tier: int) -> Iterator[Turn[P]]:
    count = len(schedule.tiers)
    for tier in range(first_tier, first_tier + count):
        yield from _turns_of(schedule, tier % count)


def _turns_of(schedule: Schedule[P], tier: int | None) -> list[Turn[P]]:
    passes = schedule.opening if tier is None else schedule.tiers[tier]
    return [Turn(each, tier, place) for place, each in enumerate(passes)]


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

    def require_time(self) -> None:
        """Raises `TimeoutError` once the deadline has come."""
        if self.seconds_left() == 0:
            raise TimeoutError


@dataclass(frozen=True)
class _Trial(Generic[P]):
    candidate: P
    key: str
    turn: Turn[P]
    resume: Cursor | None
    answer: Future[Answer]


@dataclass
class Engine(Generic[P]):
    """Reduces one program, which the oracle is known to accept."""

    best: P
    """The program at first. It is valid at any moment, also after an interrupt."""
    oracle: Oracle[P]
    effort: Effort = field(default_factory=Effort)
    context: str = ""
    """Names whatever else the answers depend on."""
    observe: Callable[[str, P], None] = lambda _pass_name, _best: None
    """Is told the pass and the best program after every answer."""

    def run(self, schedule: Schedule[P]) -> P:
        turns = first_turns(schedule)
        with ThreadPoolExecutor(self.effort.jobs) as self._pool:
            try:
                while won := self._first_success(turns):
                    self.best = won.candidate
                    self.observe(won.turn.reducer.name, self.best)
                    turns = turns_after(schedule, won.turn, won.resume)
            except TimeoutError:
                self.effort.cut_short = True
        return self.best

    def _first_success(self, turns: Sequence[Turn[P]]) -> _Trial[P] | None:
        cancel = threading.Event()
        trials = self._submit(turns, cancel)
        pending: deque[_Trial[P]] = deque()
        # Twice the jobs, so that a slow candidate at the head leaves no core idle.
        ahead = 2 * self.effort.jobs - 1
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
                self.observe(pending.popleft().turn.reducer.name, self.best)
        finally:
            cancel.set()
            for trial in pending:
                if not trial.answer.cancel() and self.effort.cache.get(trial.key) is None:
                    self.effort.speculative_calls += 1

    def _submit(self, turns: Sequence[Turn[P]], cancel: threading.Event) -> Iterator[_Trial[P]]:
        """Starts the oracle on each candidate, except those that the cache has rejected."""
        seen = set()
        for turn in turns:
            for candidate, resume in self._candidates(turn):
                question = f"{self.context} {candidate.digest}"
                key = hashlib.sha256(question.encode()).hexdigest()[:24]
                known = self.effort.cache.get(key)
                if key in seen or known not in (None, Answer.SAME):
                    continue
                seen.add(key)
                answer: Future[Answer] = Future()
                if known:
                    answer.set_result(known)
                else:
                    answer = self._pool.submit(self.oracle, candidate, cancel)
                yield _Trial(candidate, key, turn, resume, answer)

    def _candidates(self, turn: Turn[P]) -> Iterator[tuple[P, Cursor | None]]:
        self.effort.require_time()  # Even listing the sites of a large program takes seconds.
        sites = turn.reducer.sites(self.best)
        for step in turn.reducer.search(len(sites), turn.cursor):
            self.effort.require_time()
            candidate = turn.reducer.apply(self.best, [sites[index] for index in step.chosen])
            if candidate is not None and candidate.size < self.best.size:
                yield candidate, step.resume

    def _take_answer(self, trial: _Trial[P]) -> Answer:
        if self.effort.oracle_calls == self.effort.most_calls:
            raise TimeoutError
        answer = trial.answer.result(self.effort.seconds_left())
        if self.effort.cache.get(trial.key) is None:
            self.effort.oracle_calls += 1
            self.effort.cache.put(trial.key, answer)
        return answer


def _has_won(trial: _Trial[P]) -> bool:
    return trial.answer.done() and trial.answer.result() is Answer.SAME
