"""Whether two failures are one bug, when they come from different builds or from a report."""

import itertools
import re
from difflib import SequenceMatcher

from triage.failure.masking import mask, split_printed_op
from triage.failure.model import RUNAWAYS, Cause, Failure, Kind, Stage
from triage.kinds.signature import own_frames, telling_frames

_OP_NAME = re.compile(r"'(\w+\.[\w.]+)'")
_OP_PREFIX = re.compile(r"^'[\w.]+' op ")
_SHORTEST_QUOTE = 4
_SIMILAR = 0.85


def resembles(claim: Failure, seen: Failure) -> bool:
    """A claim that shows neither message nor stack matches by kind.

    So does a runaway: the pass that it has got to at the limit depends on the machine.
    """
    if claim.kind is not seen.kind or Stage.SCRIPT is not claim.stage is not seen.stage:
        return False
    if claim.kind in (*RUNAWAYS, Kind.WRONG_RESULT):
        return True
    if claim.kind is Kind.CRASH:
        return _same_crash(claim, seen)
    if claim.kind is Kind.EXCEPTION and claim.symbols and seen.symbols:
        return claim.symbols == seen.symbols  # The function that is missing; TVM's words change.
    return not claim.message or _same_words(claim.message, seen.message)


def needs_assertions(claim: Failure) -> bool:
    return claim.cause in (Cause.ASSERTION, Cause.UNREACHABLE, Cause.SANITIZER)


def shares_a_phrase(one: Failure, other: Failure) -> bool:
    """Whether two messages could be one check reworded: alike in part, and not by a template."""
    first, second = (_words(_OP_NAME.sub("", failure.message)) for failure in (one, other))
    return first[:3] != second[:3] and bool(_phrases(first) & _phrases(second))


def _same_crash(claim: Failure, seen: Failure) -> bool:
    if claim.message and seen.message:
        return _same_words(claim.message, seen.message)
    ours, theirs = telling_frames(seen), telling_frames(claim)
    if needs_assertions(claim) or needs_assertions(seen):
        # Without assertions the same bug runs on a little, and dies nearby.
        named = any(name in claim.message for name in own_frames(seen)[:8])
        same_pass = claim.pass_name is not None and claim.pass_name == seen.pass_name
        if named or same_pass or (ours and theirs):
            return named or same_pass or _same_place(theirs, ours)
        return not claim.message
    if claim.message:
        return False
    if ours and theirs:
        return _same_place(theirs, ours)
    return None in (claim.signal, seen.signal) or claim.signal == seen.signal


def _same_place(theirs: list[str], ours: list[str]) -> bool:
    """Inlining differs between builds, so either stack may lack a frame or two."""
    theirs, ours = (
        ["::".join(name.split("::")[-2:]) for name in names] for names in (theirs, ours)
    )
    return theirs[0] in ours[:3] or ours[0] in theirs[:3] or len({*theirs[:3]} & {*ours[:3]}) > 1


def _same_words(claimed: str, seen: str) -> bool:
    claimed, seen = split_printed_op(claimed)[0], split_printed_op(seen)[0]
    names = [set(_OP_NAME.findall(message)) for message in (claimed, seen)]
    if all(names) and not (names[0] <= names[1] or names[1] <= names[0]):
        return False
    short, long = sorted((_words(claimed), _words(seen)), key=len)
    if len(short) < _SHORTEST_QUOTE:
        return short == long
    # Either may be cut short, or have gained a few words.
    blocks = SequenceMatcher(None, short, long, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= _SIMILAR * len(short)


def _words(message: str) -> list[str]:
    return re.findall(r"\w+(?:\.\w+)*", mask(_OP_PREFIX.sub("", message)).lower())[:100]


def _phrases(words: list[str]) -> set[tuple[str, str]]:
    pairs = itertools.pairwise(word.removesuffix("s") for word in words)
    return {pair for pair in pairs if min(map(len, pair)) > 4}
