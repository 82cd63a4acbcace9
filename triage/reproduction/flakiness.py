"""Reruns a failure to learn what stays the same, and how often it shows."""

import math
import time
from dataclasses import dataclass

from triage.core.case import ToolCase
from triage.core.kinds.table import Sought, is_at_a_limit
from triage.execution.runner import Runner
from triage.execution.steps import execute

_MISS_CHANCE = 0.02
_MOST_TRIES = 30
_FLAKY_RUNS = 10
_SPARE_SECONDS = 0.4


def tries_for(rate: tuple[int, int] | None) -> int:
    """How many runs make a miss unlikely, if so many of so many runs fail."""
    if not rate or not 0 < rate[0] < rate[1]:
        return 1
    return min(math.ceil(math.log(_MISS_CHANCE) / math.log(1 - rate[0] / rate[1])), _MOST_TRIES)


@dataclass(frozen=True)
class Flakiness:
    """How many of a failure's runs have shown it, and what they had in common."""

    sought: Sought
    hits: int = 1
    runs: int = 1

    @property
    def rate(self) -> tuple[int, int] | None:
        """The hits and the runs, if any run has missed."""
        return (self.hits, self.runs) if self.hits < self.runs else None

    def after_rerun(self, runner: Runner, case: ToolCase) -> "Flakiness":
        shared = self.sought.shared_with(execute(runner, case).failure)
        return Flakiness(shared or self.sought, self.hits + bool(shared), self.runs + 1)

    def probed(self, runner: Runner, case: ToolCase, seconds_each: float) -> "Flakiness":
        """After as many reruns as cost next to nothing, and all that a flaky failure needs."""
        known, deadline = self, time.monotonic() + _SPARE_SECONDS - seconds_each
        is_cheap = not is_at_a_limit(self.sought.failure)
        while known.runs < _FLAKY_RUNS and (
            known.rate or (is_cheap and time.monotonic() < deadline)
        ):
            known = known.after_rerun(runner, case)
        return known
