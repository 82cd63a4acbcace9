"""A step that ends, but takes far more CPU time than it should."""

from triage.failure.model import Failure, Kind, Stage
from triage.kinds.runaway import Runaway
from triage.process import Finished, Limits, Stop


class Slow(Runaway):
    """A slow compile is stopped at its allowance, so that nobody waits for its end."""

    name = noun = Kind.SLOW
    is_measured = True
    in_prose = r"""compil\w+[ ](?:\w+[ ]){0,3}(?:takes?|took)[ ](?:\w+[ ]|~){0,2}
          \d+\+?[ ]?(?:min(?:ute)?s?|h(?:ours?)?)
        | (?:takes?|took)[ ](?:\w+[ ]|~){0,2}\d+\+?[ ]?(?:min(?:ute)?s?|h(?:ours?)?)[ ]to[ ]compile
        | (?:slow|excessive|long)[ ]compil(?:e[ ]times?|ation)
        | compil(?:e|ation)[ -]time[ ](?:regression|blow-?up|explo\w+)"""

    def detect(self, finished: Finished, logged: Failure | None, stage: Stage) -> Failure | None:
        if finished.stopped is not Stop.CPU:
            return None
        return self.stopped(logged, stage, "reached the limit on CPU time")

    def what_happened(self, failure: Failure) -> str:
        return "slow run" if failure.stage is Stage.RUN else "slow compile"

    def exceeded_limits(self, limits: Limits) -> Limits:
        return Limits(cpu_seconds=limits.cpu_seconds)


def slow_run(message: str) -> Failure:
    return Failure(Stage.RUN, Kind.SLOW, message)
