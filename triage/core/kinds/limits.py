"""The kinds of failure in which a tool exceeds a limit: hangs, memory and CPU time."""

from dataclasses import replace

from triage.core.kinds.interface import FailureKind, Level, Signature
from triage.core.outcome import Failure, Kind, Stage
from triage.system import process
from triage.system.process import Finished, Limits, Stop


class LimitReached(FailureKind):
    """A tool that we stopped at a limit. The pass that was running then identifies the failure."""

    def stopped(self, logged: Failure | None, stage: Stage, message: str) -> Failure:
        """The failure of a process that we stopped, with the stack that it printed then."""
        frames, pass_name = (logged.frames, logged.pass_name) if logged else ((), None)
        return Failure(stage, self.name, message, frames=frames, pass_name=pass_name)

    def signature(self, failure: Failure) -> Signature:
        return Signature(failure.stage, failure.kind, pass_name=failure.pass_name)

    def same(self, known: Failure, seen: Failure, level: Level) -> bool:
        # How far another build or machine has got at the limit says nothing.
        return level is Level.LOOSE or known.pass_name in (None, seen.pass_name)

    def stable_part(self, known: Failure, rerun: Failure) -> Failure:
        return replace(known, pass_name=None)  # Huge IR is slow in every pass.

    def has_generic_signature(self, failure: Failure) -> bool:
        return True

    def evidence(self, failure: Failure) -> str:
        return ""  # The log has only what our signal made the tool print.

    def ending(self) -> None:
        return None


_MESSAGES = {
    Stop.TIME: "did not finish within the time limit",
    Stop.OUTPUT: "kept printing until it reached the output limit",
}


class Hang(LimitReached):
    name = noun = Kind.HANG
    claimed_seconds = 20
    in_shell = r"^[ \t]*\^C"
    in_prose = r"""hang(?:s|ing)?|hung|deadlock\w*|freezes|(?:infinite|endless)[ ]loop|stalls
        | time[sd][ ]out|forever|indefinitely|endlessly|(?:compil\w+|execution)[ ]time-?outs?
        | (?:never|not|n't)[ ](?:finish\w*|terminat\w+|complet(?:es?|ed)|comes?[ ]back|exits)
        | never[ ](?:returns|ends)|stuck[ ]in|without[ ]terminat\w+|killed[ ]after"""

    def detect(self, finished: Finished, logged: Failure | None, stage: Stage) -> Failure | None:
        message = _MESSAGES.get(finished.stopped) if finished.stopped else None
        return self.stopped(logged, stage, message) if message else None

    def early_limits(self, limits: Limits) -> Limits | None:
        whole = limits.seconds
        return replace(limits, seconds=min(whole, max(whole / 10, 1))) if whole else None

    def exceeded_limits(self, limits: Limits) -> Limits:
        return Limits(seconds=limits.seconds)


_EARLY_BYTES = 1 << 30


class OutOfMemory(LimitReached):
    name, noun = Kind.OUT_OF_MEMORY, "out of memory"
    in_shell = r"^[ \t]*Killed$"
    in_prose = r"""out[ ]of[ ](?:memory|ram)|oom(?:s|ed|-killed)?
        | (?:exhausts|(?:eats|uses|consumes)[ ](?:up[ ])?all)[ ](?:\w+[ ]){0,2}(?:memory|ram)"""

    def detect(self, finished: Finished, logged: Failure | None, stage: Stage) -> Failure | None:
        if finished.stopped is Stop.MEMORY:
            return self.stopped(logged, stage, "reached the memory limit")
        if not finished.stopped and logged and logged.signal == "SIGKILL":
            return Failure(stage, self.name, "was killed by the system", signal=logged.signal)
        return None

    def early_limits(self, limits: Limits) -> Limits:
        return replace(limits, memory=min(limits.memory or _EARLY_BYTES, _EARLY_BYTES))

    def exceeded_limits(self, limits: Limits) -> Limits:
        return Limits(memory=limits.memory or process.default_memory())


class Slow(LimitReached):
    """A slow compile is stopped at its allowance, so that nobody waits for its end."""

    name = noun = Kind.SLOW
    in_prose = r"""compil\w+[ ](?:\w+[ ]){0,3}(?:takes?|took)[ ](?:\w+[ ]|~){0,2}
          \d+\+?[ ]?(?:min(?:ute)?s?|h(?:ours?)?)
        | (?:takes?|took)[ ](?:\w+[ ]|~){0,2}\d+\+?[ ]?(?:min(?:ute)?s?|h(?:ours?)?)[ ]to[ ]compile
        | (?:slow|excessive|long)[ ]compil(?:e[ ]times?|ation)
        | compil(?:e|ation)[ -]time[ ](?:regression|blow-?up|explo\w+)"""

    def detect(self, finished: Finished, logged: Failure | None, stage: Stage) -> Failure | None:
        is_stopped = finished.stopped is Stop.CPU
        return self.stopped(logged, stage, "reached the limit on CPU time") if is_stopped else None

    def what_happened(self, failure: Failure) -> str:
        return "slow run" if failure.stage is Stage.RUN else "slow compile"

    def exceeded_limits(self, limits: Limits) -> Limits:
        return Limits(cpu_seconds=limits.cpu_seconds)
