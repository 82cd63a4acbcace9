"""Whether a report says that a command or a block of IR works, or that it fails.

The cue words are English, and only order the search. Pasted output needs no language.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

from triage.core.failure.logs import read_failures
from triage.sources.text.document import Document, clauses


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


def reported_outcomes(
    document: Document, spans: Sequence[tuple[int, int]]
) -> list[ReportedOutcome]:
    """What the report says of each of the ordered spans.

    Its output decides, else the rest of its sentence, else the clause before it.
    """
    edges = [0, *(edge for span in spans for edge in span), len(document.text)]
    gaps = [(edges[i], max(edges[i : i + 2])) for i in range(0, len(edges), 2)]
    result = []
    for before, after in pairwise(gaps):
        if "^C" in (output := _output(document, *after)) or read_failures(output):
            result.append(ReportedOutcome.SHOWN)
            continue
        sequel = clauses(document.narration(after[0], min(after[1], after[0] + _NEARBY)))[:1]
        lead = clauses(document.narration(max(before[0], before[1] - _NEARBY), before[1]))[-1:]
        line = document.text[after[0] : after[0] + _NEARBY].partition("\n")[0]
        near = [each for each in sequel if each in line or each[0].islower()] + lead
        said = (outcome_in(each) for each in near if not each.startswith(("but", "whereas")))
        result.append(next(filter(_is_said, said), ReportedOutcome.UNSAID))
    return result


def _is_said(outcome: ReportedOutcome) -> bool:
    return outcome is not ReportedOutcome.UNSAID


def _output(document: Document, start: int, end: int) -> str:
    """What follows a command before the author speaks again."""
    pieces: list[str] = []
    for _, text, fenced in document.parts(start, min(end, start + _NEARBY)):
        if not fenced and text.strip():
            if not pieces:
                pieces.append("\n".join(text.partition("\n\n")[0].split("\n")[1:3]))
            break
        pieces.append(text)
    return "\n".join(pieces)


def outcome_on(prose: str, names: Sequence[str]) -> ReportedOutcome:
    """What the first clause that judges one of `names`, such as a backend, says of it."""
    named = re.compile(rf"(?<![\w=-])(?:{'|'.join(map(re.escape, names))})(?![\w-])", re.IGNORECASE)
    parts = (
        part for clause in clauses(prose[:100_000]) for part in re.split(r", | and |[()]", clause)
    )
    said = (outcome_in(part) for part in parts if named.search(part))
    return next(filter(_is_said, said), ReportedOutcome.UNSAID)
