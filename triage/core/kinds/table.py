"""The kinds of failure: which one a run shows, its words, and whether two are the same bug."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TypeGuard

from triage.core.failure.logs import classify
from triage.core.failure.messages import operator_in, split_printed_op
from triage.core.failure.stacks import is_named, label_of, own_stack, telling_frames
from triage.core.kinds import crash, limits, messages
from triage.core.kinds.interface import FailureKind, Level, Signature
from triage.core.outcome import CannotRun, Failed, Failure, Outcome, Passed, Stage
from triage.system.privacy import without_folders
from triage.system.process import Finished

KINDS: dict[str, FailureKind] = {
    kind.name: kind
    for kind in (
        messages.Diagnostic(),
        crash.Crash(),
        messages.Link(),
        limits.Hang(),
        limits.OutOfMemory(),
        limits.Slow(),
        messages.RuntimeStatus(),
        messages.WrongResult(),
        messages.ScriptException(),
        messages.ImportFailure(),
        messages.DuplicateDefinition(),
        messages.BuildFailure(),
        messages.NotStarted(),
    )
}
_LONGEST_MESSAGE = 200
_LONGEST_STACK = 12


def kind_of(failure: Failure) -> FailureKind:
    return KINDS[failure.kind]


def _is_a(*kinds: type[FailureKind]) -> Callable[[Failure | None], TypeGuard[Failure]]:
    def test(failure: Failure | None) -> TypeGuard[Failure]:
        return failure is not None and isinstance(kind_of(failure), kinds)

    return test


# For work that applies to one sort of failure only, such as a debugger's. Subclasses count too.
is_crash = _is_a(crash.Crash)
is_diagnostic = _is_a(messages.Diagnostic)
is_pass_error = _is_a(messages.Diagnostic, messages.Link)
is_at_a_limit = _is_a(limits.LimitReached)
is_slow = _is_a(limits.Slow)
is_wrong_result = _is_a(messages.WrongResult)
is_exception = _is_a(messages.ScriptException)
is_link_failure = _is_a(messages.Link)
is_load_failure = _is_a(messages.ImportFailure)
is_in_binaries = _is_a(messages.Link, messages.ImportFailure, messages.BuildFailure)


def is_bug(failure: Failure) -> bool:
    return not isinstance(kind_of(failure), messages.NotStarted)


def signature_of(failure: Failure) -> Signature:
    return kind_of(failure).signature(failure)


def detect(finished: Finished, stage: Stage, binaries: Sequence[Path] = ()) -> Failure | None:
    """The failure of a run, or None if it passed. Its frames are named from `binaries`."""
    logged = classify(finished, stage, binaries)
    detected = (kind.detect(finished, logged, stage) for kind in KINDS.values())
    return next(filter(None, detected), logged)


def outcome_of(failure: Failure | None, seconds: float = 0, log: str = "") -> Outcome:
    """The outcome of a step that gave this failure, or none."""
    if failure is None:
        return Passed(seconds=seconds, log=log)
    return (Failed if is_bug(failure) else CannotRun)(failure, seconds=seconds, log=log)


def same_bug(known: Failure, seen: Failure | None, level: Level = Level.LOOSE) -> bool:
    """The one answer to that question. A claim with neither message nor stack matches by kind."""
    if seen is None or known.kind != seen.kind:
        return False
    # What a script raises may have come from any step, and a linker does not say who started it.
    has_no_stage = known.stage is Stage.SCRIPT or is_link_failure(known)
    is_any_stage = level is Level.LOOSE and has_no_stage
    return (is_any_stage or known.stage is seen.stage) and kind_of(known).same(known, seen, level)


@dataclass(frozen=True)
class Sought:
    """The failure that reruns and candidates must show, as far as it has proved stable."""

    failure: Failure
    level: Level = Level.EXACT

    def matches(self, seen: Failure | None) -> bool:
        return same_bug(self.failure, seen, self.level)

    def shared_with(self, rerun: Failure | None) -> "Sought | None":
        """What a second run of the same input has in common with it, if that is enough."""
        if self.matches(rerun):
            return self
        stable = rerun and kind_of(self.failure).stable_part(self.failure, rerun)
        is_near = stable and same_bug(stable, rerun, Level.NEARBY)
        return Sought(stable, Level.NEARBY) if stable and is_near else None

    def __str__(self) -> str:
        return f"{signature_of(self.failure)} ({self.level.name.lower()})"


def sentence(text: str) -> str:
    """The text with a full stop, unless it has one."""
    return text if text.endswith((".", "?")) else f"{text}."


def _detail(failure: Failure) -> str:
    """The message, else the function that it died in, else the pass that it was stuck in."""
    if is_at_a_limit(failure):
        return f"in {failure.pass_name}" if failure.pass_name else ""
    if message := without_folders(split_printed_op(failure.message)[0]):
        if operator := operator_in(failure):
            message = message.replace("'torch.operator'", f"'{operator}'")
        return message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}..."
    frames = list(filter(is_named, telling_frames(failure)[:1]))
    return f"in {re.sub(r'^mlir::(iree_compiler::)?(IREE::)?', '', frames[0])}" if frames else ""


def headline(failure: Failure) -> str:
    """The failure in one line."""
    if failure.message and not kind_of(failure).noun:
        return _detail(failure)
    what, more = kind_of(failure).what_happened(failure), _detail(failure)
    return f"{what}{' ' if more.startswith('in ') else ': '}{more}" if more else what


def stack_lines(failure: Failure) -> list[str]:
    """The frames from where it died, down to the pass that was running."""
    lines: list[str] = []
    for frame in own_stack(failure):
        name = label_of(frame)
        if frame.offset is not None and not is_named(name):
            name = f"{frame.module}+{frame.offset:#x}"
        has_place = frame.line and frame.file not in (None, "-")
        place = f" {PurePath(frame.file or '').name}:{frame.line}" if has_place else ""
        is_pass = name.endswith("::runOnOperation")
        if len(lines) < _LONGEST_STACK or is_pass:
            lines.append(f"#{frame.index} {name}{place}")
        if is_pass:
            break
    return lines
