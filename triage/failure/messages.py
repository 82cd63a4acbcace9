"""Compares messages that come from different builds, or from a report."""

import itertools
import re
from difflib import SequenceMatcher

from reducers.mlir.types import SCALAR
from triage.failure.masking import mask, split_printed_op, summarize_op
from triage.failure.model import Failure

_OP_NAME = re.compile(r"'(\w+\.[\w.]+)'")
_OP_PREFIX = re.compile(r"^'[\w.]+' op ")
_SHORTEST_QUOTE = 4
_SIMILAR = 0.85


def say_the_same(claim: Failure, seen: Failure) -> bool:
    """Whether two messages are one complaint about one thing. Either may be cut short."""
    (claimed, one_op), (said, other_op) = map(_words_and_op, (claim, seen))
    subjects = (
        (_OP_NAME.findall(claimed), _OP_NAME.findall(said)),
        (SCALAR.findall(claimed), SCALAR.findall(said)),
        (one_op.split(), other_op.split()),
    )
    if not all(set(one) <= set(other) or set(other) <= set(one) for one, other in subjects):
        return False
    short, long = sorted((_words(claimed), _words(said)), key=len)
    if len(short) < _SHORTEST_QUOTE:
        return short == long
    blocks = SequenceMatcher(None, short, long, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= _SIMILAR * len(short)


def shares_a_phrase(one: Failure, other: Failure) -> bool:
    """Whether two messages could be one check reworded: alike in part, and not by a template."""
    first, second = (_words(_OP_NAME.sub("", failure.message)) for failure in (one, other))
    return first[:3] != second[:3] and bool(_phrases(first) & _phrases(second))


def _words_and_op(failure: Failure) -> tuple[str, str]:
    words, printed = split_printed_op(failure.message)
    return words, summarize_op(printed or failure.operation or "")


def _words(message: str) -> list[str]:
    return re.findall(r"\w+(?:\.\w+)*", mask(_OP_PREFIX.sub("", message)).lower())[:100]


def _phrases(words: list[str]) -> set[tuple[str, str]]:
    pairs = itertools.pairwise(word.removesuffix("s") for word in words)
    return {pair for pair in pairs if min(map(len, pair)) > 4}
