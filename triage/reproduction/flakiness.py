"""Reruns a failure to learn what stays the same, and how often it shows."""

import math
import time
from dataclasses import dataclass

from triage.execution import execute
from triage.kinds.signature import Signature
from triage.model.case import Case
from triage.runner import Runner

_MISS_CHANCE = 0.02
_MOST_TRIES = 30
_FLAKY_RUNS = 10
_SPARE_SECONDS = 0.4


@dataclass(frozen=True)
class Steadiness:
    signature: Signature
    hits: int = 1
    runs: int = 1

    @property
    def rate(self) -> tuple[int, int] | None:
        return (self.hits, self.runs) if self.hits < self.runs else None

    @property
    def tries(self) -> int:
        """How many runs make a miss unlikely."""
        if self.hits == self.runs:
            return 1
        needed = math.log(_MISS_CHANCE) / math.log(1 - self.hits / self.runs)
        return min(math.ceil(needed), _MOST_TRIES)

    def after_rerun(self, runner: Runner, case: Case) -> "Steadiness":
        shared = self.signature.shared_with(execute(runner, case).failure)
        return Steadiness(shared or self.signature, self.hits + bool(shared), self.runs + 1)


def probed(known: Steadiness, runner: Runner, case: Case, seconds_each: float) -> Steadiness:
    """With as many reruns as cost next to nothing, and all that a flaky failure needs."""
    deadline = time.monotonic() + _SPARE_SECONDS - seconds_each
    while known.runs < _FLAKY_RUNS and (known.rate or time.monotonic() < deadline):
        known = known.after_rerun(runner, case)
    return known
