"""A tool that needs more memory than it may have."""

from dataclasses import replace

from triage import process
from triage.failure.model import Failure, Kind, Stage
from triage.kinds.runaway import Runaway
from triage.process import Finished, Limits, Stop

_HASTY_BYTES = 1 << 30


class OutOfMemory(Runaway):
    name, noun = Kind.OUT_OF_MEMORY, "out of memory"
    in_shell = r"Killed$"
    in_prose = r"""out[ ]of[ ](?:memory|ram)|oom(?:s|ed|-killed)?
        | (?:exhausts|(?:eats|uses|consumes)[ ](?:up[ ])?all)[ ](?:\w+[ ]){0,2}(?:memory|ram)"""

    def detect(self, finished: Finished, logged: Failure | None, stage: Stage) -> Failure | None:
        if finished.stopped is Stop.MEMORY:
            return self.stopped(logged, stage, "reached the memory limit")
        if not finished.stopped and logged and logged.signal == "SIGKILL":
            return Failure(stage, self.name, "was killed by the system", signal=logged.signal)
        return None

    def hasty_limits(self, limits: Limits) -> Limits:
        return replace(limits, memory=min(limits.memory or _HASTY_BYTES, _HASTY_BYTES))

    def exceeded_limits(self, limits: Limits) -> Limits:
        return Limits(memory=limits.memory or process.default_memory())
