"""The exceptions that reach users."""


class TriageError(Exception):
    """We cannot answer. The command line prints the cause and the next step, and exits 2."""

    def __init__(self, cause: str, next_step: str) -> None:
        super().__init__(cause, next_step)
        self.cause = cause
        self.next_step = next_step

    def __str__(self) -> str:
        return f"{self.cause} {self.next_step}".strip()


class DoesNotFailError(TriageError):
    """There is no failure to work on. That is an answer, so the command line exits 1."""


class NotAllowedError(TriageError):
    """Going on would let a stranger's file do what it may not."""


class NeedsConsentError(NotAllowedError):
    """Going on would run a stranger's code, and `--allow-exec` was not given."""


class NoCommandError(TriageError):
    """A file of IR does not say how it is to be compiled."""


class MachineError(TriageError):
    """The machine kept a tool from giving its answer. That says nothing about the case."""


class OutOfTimeError(TriageError):
    """The deadline of `--max-time` came while a tool was running."""


class CancelledError(Exception):
    """We stopped a tool because its answer was no longer wanted. It never reaches users."""
