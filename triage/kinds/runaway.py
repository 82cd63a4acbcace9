"""What hangs and running out of memory share."""

from dataclasses import replace

from triage.failure.model import Failure, Stage
from triage.kinds.interface import FailureKind, Level, Signature


class Runaway(FailureKind):
    """A failure that is told by the pass that was running at the limit."""

    is_runaway = True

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
        return replace(known, pass_name=None)  # IR that has blown up crawls on from pass to pass.

    def is_mute(self, failure: Failure) -> bool:
        return True
