"""A tool that does not end."""

from dataclasses import replace

from triage.failure.model import Failure, Kind, Stage
from triage.kinds.runaway import Runaway
from triage.process import Finished, Limits, Stop

_MESSAGES = {
    Stop.TIME: "did not finish within the time limit",
    Stop.OUTPUT: "kept printing until it reached the output limit",
}


class Hang(Runaway):
    name = noun = Kind.HANG
    claimed_seconds = 20
    in_shell = r"\^C"
    in_prose = r"""hang(?:s|ing)?|hung|deadlock\w*|freezes|(?:infinite|endless)[ ]loop|stucks?
        | time[sd][ ]out|stalls|without[ ](?:any[ ])?terminat\w+|killed[ ](?:it[ ])?after
        | (?:never|not|n't)[ ](?:finish\w*|terminat\w+|complet(?:es?|ed)|comes?[ ]back|exits)
        | (?:never|not|n't)[ ](?:returns?|ends?)(?![ ](?:an?|the|any|correct|what|up)\b)
        | (?:block|run|spin|loop|take|wait|sit|compile)s[ ](?:\w+[ ])?(?:forever|indefinitely)
        | \w{1,20}(?:s|ing)[ ](?:forever|indefinitely|endlessly)
        | (?:compil(?:e|er|ation)|execution)[ ]time-?outs?
        | still[ ](?:running|going|compiling)[ ]after"""

    def detect(self, finished: Finished, logged: Failure | None, stage: Stage) -> Failure | None:
        message = _MESSAGES.get(finished.stopped) if finished.stopped else None
        return self.stopped(logged, stage, message) if message else None

    def hasty_limits(self, limits: Limits) -> Limits | None:
        whole = limits.seconds
        return replace(limits, seconds=min(whole, max(whole / 10, 1))) if whole else None

    def exceeded_limits(self, limits: Limits) -> Limits:
        return Limits(seconds=limits.seconds)
