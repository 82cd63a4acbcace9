"""Looks for what a run printed in what the report says: any of its errors, or its results."""

import functools
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse

from triage.core import outcome as outcomes
from triage.core.case import Call, ToolCase
from triage.core.failure.logs import is_follow_on, read_failures
from triage.core.failure.messages import are_about_other_things, as_words, is_quoted
from triage.core.failure.stacks import is_named, own_frames, telling_frames
from triage.core.kinds.table import is_crash, is_wrong_result, same_bug
from triage.core.outcome import REFUSALS, CannotRun, Cause, Failed, Failure, Outcome, Stage
from triage.execution.runner import Runner
from triage.execution.steps import execute
from triage.sources.text.values import prints, returns

_ONLY_THE_END = (
    "The report shows only the end of the log, which any failure of that step ends in. "
    "The error that leads to it may be another one here."
)
_COMPARED_FRAMES = 3
_as_words = functools.lru_cache(maxsize=1)(as_words)
_NOT_THE_FIRST = "The report's error is in the log, but is not the first one there."


def is_shown(claim: Failure) -> bool:
    """Whether a log shows the claim, as opposed to prose only telling of it."""
    return bool(claim.message or claim.frames)


def is_pasted(claim: Failure) -> bool:
    """Whether the claim is evidence: an error's words, a stack, a signal or printed values."""
    return is_shown(claim) or bool(claim.excerpt or claim.results) or claim.cause is Cause.SIGNAL


def contradicts(seen: Failure, claim: Failure) -> bool:
    """Whether a failure that does not match the claim is known to be another one."""
    if not is_pasted(claim) or claim.stage is Stage.BUILD:
        return False
    if claim.kind != seen.kind or not is_crash(claim) or claim.message:
        return True
    if not claim.frames:  # A trap on one system is a bad access or an abort on another.
        return claim.signal not in (None, "SIGTRAP", "SIGBUS")
    theirs, ours = (telling_frames(each)[:_COMPARED_FRAMES] for each in (claim, seen))
    return len(theirs) > 1 and bool(ours) and all(map(is_named, [*theirs, *ours]))


def matched_line(outcome: Failed, sought: Sequence[Failure], words: str) -> str | None:
    """What the report has of this failure: its error, its innermost frame, signal or values."""
    seen = outcome.failure
    if any(_begins_with(claim, seen) for claim in sought):
        return seen.message
    for claim in (each for each in sought if is_claimed(seen, [each])):
        results = claim.results if seen.results or returns(outcome.outputs, claim.results) else ()
        parts = (claim.message, *own_frames(claim), *results, claim.excerpt, claim.signal)
        if line := next(filter(None, parts), None):
            return line
    if not is_quoted(seen, _as_words(words)):
        return None
    own = set(as_words(seen.message).split())
    return max(words.split("\n"), key=lambda line: len(own & set(as_words(line).split()))).strip()


def is_claimed(seen: Failure, sought: Sequence[Failure]) -> bool:
    """Whether the failure is one of those sought."""
    # Prose seldom says which step it was that crashed.
    vague = [each for each in sought if not is_shown(each) and each.stage is Stage.COMPILE]
    claims = [*sought, *(replace(each, stage=seen.stage) for each in vague)]
    return any(same_bug(claim, seen) for claim in claims)


def notes_if_in_report(
    outcome: Failed, sought: Sequence[Failure], words: str
) -> tuple[str, ...] | None:
    """What to note if the report has any error of the run, and None if it has none of them.

    `words` are the report's words outside the errors that are `sought`.
    """
    first, printed = outcome.failure, as_words(outcome.log)
    logged = read_failures(outcome.log, with_follow_ons=True)
    errors = [first, *(replace(each, stage=first.stage) for each in logged if each.message)]
    specific = [claim for claim in sought if is_shown(claim) and not is_follow_on(claim)]
    for error in filterfalse(is_follow_on, errors):
        is_logged = any(same_bug(c, error) or _begins_with(c, error) for c in specific)
        is_other = any(are_about_other_things(c, error) for c in specific)
        if is_logged or (is_quoted(error, _as_words(words)) and not is_other):
            return () if error.message == first.message else (_NOT_THE_FIRST,)
    ends = (claim for claim in sought if is_follow_on(claim) and not specific)
    if any(as_words(c.message) in printed or any(same_bug(c, e) for e in errors) for c in ends):
        return (_ONLY_THE_END,)
    return None


def _begins_with(claim: Failure, seen: Failure) -> bool:
    """An error that stands in a sentence is read to the end of its line, prose and all."""
    pattern = rf"{re.escape(seen.message)}(?![\w(<]|[.:]+\w)"
    return bool(seen.message and re.match(pattern, claim.message, re.ASCII))


def with_claimed_refusal(outcome: Outcome, sought: Sequence[Failure]) -> Outcome:
    """A refusal of the IR, the flags or the inputs is the failure, if the report shows it."""
    if not isinstance(outcome, CannotRun) or outcome.failure.cause not in REFUSALS:
        return outcome
    bug = outcomes.as_bug(outcome.failure)
    if any(claim.message and same_bug(claim, bug) for claim in sought):
        return Failed(bug, seconds=outcome.seconds, log=outcome.log)
    return outcome


def with_pasted_results(
    runner: Runner, case: ToolCase, sought: Sequence[Failure]
) -> tuple[ToolCase, Failed] | None:
    """The run, if it prints the very results that the report pastes as the wrong ones."""
    shown = next((c.results for c in sought if is_wrong_result(c) and c.results), ())
    if not shown or not case.call:
        return None
    bare = replace(case, call=replace(case.call, reference=None))
    outcome = execute(runner, bare)
    is_seeded = not case.call.inputs and bool((outcome.call or Call()).inputs)
    if outcome.failure or not prints(outcome.log, shown, by_type_only=is_seeded):
        return None
    message = f"it returns {' and '.join(shown)[:200]}, which the report shows as wrong"
    failure = replace(outcomes.wrong_result(message), results=shown)
    return bare, Failed(failure, seconds=outcome.seconds, log=outcome.log, ran=True)
