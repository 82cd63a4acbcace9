"""Tells where the time of a long command goes."""

import os
import time
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Lap:
    """The time of one stage. `cpu_seconds` are ours and those of the tools that ended in it."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0


def _now() -> Lap:
    return Lap(time.monotonic(), sum(os.times()[:4]))


@dataclass
class Stopwatch:
    """Adds up the time of each named stage."""

    laps: dict[str, Lap] = field(default_factory=dict)
    _last: Lap = field(default_factory=_now)

    def lap(self, stage: str) -> None:
        """Adds the time since the last lap to that stage."""
        before, last, now = self.laps.get(stage, Lap()), self._last, _now()
        self.laps[stage] = Lap(
            round(before.seconds + now.seconds - last.seconds, 3),
            round(before.cpu_seconds + now.cpu_seconds - last.cpu_seconds, 3),
        )
        self._last = now
