"""Whether a report says that a command or a block of IR works, or that it fails.

The cue words are English, and only order the search. Pasted output needs no language.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from enum import IntEnum

from triage.core.failure.logs import read_failures
from triage.sources.text.document import Document, Span, clauses, phrases


class ReportedOutcome(IntEnum):
    """Whether a report says that something fails or works. Candidates are tried in this order."""

    CAUSE = -2
    """It is a flag without which all is said to work."""
    SHOWN = -1
    """A failure is pasted right under it."""
    BAD = 0
    UNSAID = 1
    GOOD = 2


_CUE = re.compile(
    r"""(?<![\w/.-])(?:
        (?P<good>work\w*|fine|ok(?:ay)?|succe(?:ed|ss)\w*|correct(?:ly)?|good|compiles|builds
          | pass(?:es|ed)|right|as[ ]expected|away|around|disappears|fixes|avoids)
      | (?P<bad>fail\w*|crash\w*|seg[ ]?fault\w*|errors?|hang\w*|wrong|incorrect\w*|br[eo]a?k\w*
          | bad|abort\w*|dies|mismatch\w*|garbage|problems?|trouble|triggers|nans?
          | happens?|occurs?|reproduces?)
    )(?![\w/-]|\.\w)""",
    re.IGNORECASE | re.VERBOSE,
)
_NEGATION = re.compile(
    r"(?i)(?:\b(?:not|no|never|cannot|without(?! (?:it|th\w+)\b)|instead of|should|used to)|n'?t)"
    r"(?: (?!and\b|so\b)[\w'-]+){0,3} \Z"
)
_NEARBY = 3000


def is_negated(clause: str, position: int) -> bool:
    """Whether a word such as "not" or "without" governs the word at `position`."""
    return bool(_NEGATION.search(clause[max(0, position - 80) : position]))


def outcome_in(clause: str) -> ReportedOutcome:
    """Whether a clause says that something works or fails. Its last such word counts."""
    for cue in list(_CUE.finditer(clause))[-1:]:
        is_good = bool(cue["good"]) != is_negated(clause, cue.start())
        return ReportedOutcome.GOOD if is_good else ReportedOutcome.BAD
    return ReportedOutcome.UNSAID


def outcome_at(document: Document, gaps: Sequence[Span], position: int) -> ReportedOutcome:
    """What the report says of the command or the IR at `position`, which lies between two gaps.

    Its output decides, else the rest of its sentence, else the clause before it.
    """
    following = bisect_right(gaps, (position, position))
    before, (start, end) = gaps[following - 1 : following + 1]
    end = min(end, start + _NEARBY)
    if "^C" in (output := _output(document, start, end)) or read_failures(output):
        return ReportedOutcome.SHOWN
    sequel = clauses(document.narration(start, end))[:1]
    lead = clauses(document.narration(max(before[0], before[1] - _NEARBY), before[1]))[-1:]
    line = document.text[start : start + _NEARBY].partition("\n")[0]
    near = [each for each in sequel if each in line or each[0].islower()] + lead
    return _first_said(each for each in near if not each.startswith(("but", "whereas")))


def _first_said(near: Iterable[str]) -> ReportedOutcome:
    unsaid = ReportedOutcome.UNSAID
    return next((said for said in map(outcome_in, near) if said is not unsaid), unsaid)


def _output(document: Document, start: int, end: int) -> str:
    """What follows a command before the author speaks again."""
    pieces: list[str] = []
    for _, text, fenced in document.parts(start, end):
        if not fenced and text.strip():
            if not pieces:
                pieces.append("\n".join(text.partition("\n\n")[0].split("\n")[1:3]))
            break
        pieces.append(text)
    return "\n".join(pieces)


def outcome_on(prose: str, names: Sequence[str]) -> ReportedOutcome:
    """What the first clause that judges one of `names`, such as a backend, says of it."""
    named = re.compile(rf"(?<![\w=-])(?:{'|'.join(map(re.escape, names))})(?![\w-])", re.IGNORECASE)
    return _first_said(filter(named.search, phrases(prose[:100_000])))
