"""A tool that dies: of a signal, an assertion, a fatal error or a sanitizer's report."""

from dataclasses import replace

from triage.core.case import Ending
from triage.core.failure.messages import say_the_same
from triage.core.failure.stacks import is_named, label_of, own_frames, telling_frames
from triage.core.kinds.interface import FailureKind, Level, Signature
from triage.core.outcome import Cause, Failure, Kind, Stage

_DEPTH = 3
_DEPTH_IF_UNSTABLE = 8
# What macOS on Arm raises for a bad access and for a trap, with what Linux on x86 does.
_SIGNALS_OF_ONE_FAULT = ({"SIGBUS", "SIGSEGV"}, {"SIGTRAP", "SIGILL"})


class Crash(FailureKind):
    name = noun = Kind.CRASH
    in_shell = (
        r"\b(?:[Ss]egmentation fault|[Bb]us error|Illegal instruction|Abort trap|Trace/BPT trap"
        r"|[Ff]loating point exception|SIG(?:SEGV|ABRT|BUS|ILL|FPE|TRAP)|EXC_[A-Z_]{10,15}"
        r"|0x[Cc]0000005|core dumped)\b|^[ \t]*Aborted$"
        r"|(?i:code|status|exit)[ :=]{1,3}(?:13[2-689]|-11|-6|24[56]|250|-1073741819|3221225477)\b"
    )
    in_prose = r"""(?P<signal>seg[ -]?fault\w*|segv|dump(?:s|ed)?[ ]core|core[ -]?dump\w*
          | signal[ ](?:11|6|8)|access[ ]violation|stack[ ]overflow)
        | (?P<assertion>(?<![.\w])(?<!with[ ])assert(?:s|ions?)?)|crash(?:es|ed|ing)?|aborts|dies"""

    def signature(self, failure: Failure) -> Signature:
        # The runtime prints no stack, and a debugger for each candidate is too slow.
        if failure.stage is Stage.RUN:
            return super().signature(failure)
        frames = tuple(telling_frames(failure)[:_DEPTH])
        return replace(super().signature(failure), pass_name=failure.pass_name, frames=frames)

    def same(self, known: Failure, seen: Failure, level: Level) -> bool:
        if level is Level.LOOSE:
            return _resembles(known, seen)
        ours, theirs = self.signature(known), self.signature(seen)
        if level is Level.SIGNATURE or known.stage is Stage.RUN:
            return ours == theirs
        if level is Level.EXACT and known.cause is not Cause.STACK_OVERFLOW:
            return ours == theirs and own_frames(known)[:_DEPTH] == own_frames(seen)[:_DEPTH]
        nearby = telling_frames(seen)[:_DEPTH_IF_UNSTABLE]
        return replace(theirs, frames=ours.frames) == ours and set(ours.frames) <= set(nearby)

    def stable_part(self, known: Failure, rerun: Failure) -> Failure | None:
        shared = {*self.signature(known).frames} & {*telling_frames(rerun)[:_DEPTH_IF_UNSTABLE]}
        frames = tuple(frame for frame in known.frames if label_of(frame) in shared)
        return replace(known, frames=frames) if frames else None

    def has_generic_signature(self, failure: Failure) -> bool:
        return not failure.message and not self.signature(failure).frames

    def ending(self) -> Ending:
        return Ending.CRASH

    def what_happened(self, failure: Failure) -> str:
        how = "stack overflow" if failure.cause is Cause.STACK_OVERFLOW else failure.signal
        return super().what_happened(failure) + (f" ({how})" if how and not failure.message else "")


def needs_assertions(claim: Failure) -> bool:
    """Whether only a build with assertions or a sanitizer can show it."""
    return claim.cause in (Cause.ASSERTION, Cause.UNREACHABLE, Cause.SANITIZER)


def _resembles(claim: Failure, seen: Failure) -> bool:
    if claim.message and seen.message:
        return say_the_same(claim, seen)
    theirs, ours = telling_frames(claim), telling_frames(seen)
    if not _are_one_build(claim, seen):
        theirs, ours = (list(filter(is_named, labels)) for labels in (theirs, ours))
    if needs_assertions(claim) or needs_assertions(seen):
        # Without assertions the same bug runs on a little, and dies nearby.
        named = any(name in claim.message for name in own_frames(seen)[:_DEPTH_IF_UNSTABLE])
        same_pass = claim.pass_name is not None and claim.pass_name == seen.pass_name
        if named or same_pass or (ours and theirs):
            return named or same_pass or _same_place(theirs, ours)
        return not claim.message
    if claim.message:
        return False
    if ours and theirs:
        return _same_place(theirs, ours)
    signals = {claim.signal, seen.signal}
    return None in signals or len(signals) == 1 or signals in _SIGNALS_OF_ONE_FAULT


def _are_one_build(one: Failure, other: Failure) -> bool:
    """Whether offsets can be compared: two builds do not share several by chance."""
    shared = set(own_frames(one)) & set(own_frames(other))
    return sum(not is_named(label) for label in shared) > 1


def _same_place(theirs: list[str], ours: list[str]) -> bool:
    """Inlining differs between builds, so either stack may lack a frame or two."""
    if not any(map(is_named, [*theirs[:_DEPTH], *ours[:_DEPTH]])):
        return theirs[:_DEPTH] == ours[:_DEPTH]
    theirs, ours = (["::".join(n.split("::")[-2:]) for n in names] for names in (theirs, ours))
    return theirs[0] in ours[:3] or ours[0] in theirs[:3] or len({*theirs[:3]} & {*ours[:3]}) > 1
