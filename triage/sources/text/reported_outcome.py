"""Whether a report says that a command or a block of IR works, or that it fails."""

import re
from collections.abc import Sequence
from enum import IntEnum

from triage.sources.text.document import Document, clauses


class ReportedOutcome(IntEnum):
    """Whether a report says that something fails or works. Candidates are tried in this order."""

    BAD = 0
    UNSAID = 1
    GOOD = 2


_CUE = re.compile(
    r"""(?<![\w/.-])(?:
        (?P<good>work(?:s|ed|ing)?|fine|ok(?:ay)?|succe(?:ed|ss)\w*|correct(?:ly)?|good
          | compiles|builds|workaround|as[ ]expected|(?:goes|go|went)[ ]away|disappears|fixes|avoids
          | (?:get|got|work)\w*[ ](?:past|around)(?:[ ](?:it|this|th\w+[ ]\w+))?
          | (?:avoid|bypass|sidestep|fix|(?:re)?solve)\w*[ ](?:it|this|th\w+[ ]\w+)|unblock\w*
          | pass(?:es|ed|ing)(?=[ ]?(?:[.:,!)]|$|with|on\b|when|if\b))
          | right(?=[ ](?:answer|result|value|output)|[.:,]|$))
      | (?P<bad>fail\w*|crash\w*|seg[ ]?fault\w*|errors?|hang(?:s|ing)?|wrong|incorrect\w*|broken
          | breaks|bad|rejected|abort\w*|dies|mismatch\w*|garbage|problems?|trouble|triggers
          | stuck|core[ ]?dump\w*|nans?)
      | (?P<only_negated>repro(?:duce\w*)?|happens?|occurs?|issues?)
      | (?P<only_negated_good>compile|build|returns?|finish\w*)
    )(?![\w/-]|\.\w)""",
    re.IGNORECASE | re.VERBOSE,
)
_NEGATION = re.compile(
    r"(?:\b(?:not|no|never|without|cannot|nor|neither|instead of|rather than|stops?|stopped)|n't)"
    r"(?: (?!and\b|so\b|it\b(?= \w+s\b))[\w'-]+){0,3} \Z",
    re.IGNORECASE,
)
_UNLESS = re.compile(r"\bwithout (?:it|this|that|them|the \w+)(?: \w+){0,2} \Z", re.IGNORECASE)
_HYPOTHETICAL = re.compile(
    r"\b(?:should|would|expect\w*(?: \w+)? to|used to|supposed to)(?: \w+)? \Z"
)
_LOOKS_BACK = re.compile(r"[a-z(,-]|(?:This|That|It|The above|Both)\b|\w+s(?: \w+)?\.$")
_OF_ANOTHER_SETUP = re.compile(
    r"--\w|^[A-Z].*\b(?:if|when|unless|once|after|(?:with|on|in|using) (?!no\b|th[ei]s?\b|my\b))"
)
_CONTRAST = re.compile(r"(?:but|however|whereas|while)\b", re.IGNORECASE)
_LEADS_ON = re.compile(r"(?::|\b(?:with|using|via|on|for|e\.g\.|run|running|as|is|by))$")
_POINTS_AHEAD = re.compile(r"\b(?:this|these|following|below)\b", re.IGNORECASE)
_FAILING_OUTPUT = re.compile(
    r"\berror:|Stack dump|Segmentation fault|core dumped|^\^C|LLVM ERROR|Assertion|\[FAILED\]"
    r"|^Aborted|^Killed|: [A-Z_]{6,30};|Please report issues",
    re.MULTILINE,
)
_NEARBY = 3000


def is_negated(clause: str, position: int) -> bool:
    """Whether a word such as "not" or "without" governs the word at `position`."""
    before = clause[max(0, position - 80) : position]
    return bool(_NEGATION.search(before)) and not _UNLESS.search(before)


def outcome_in(clause: str) -> ReportedOutcome:
    """Whether a clause says that something works or fails. Its last such word counts."""
    for cue in reversed(list(_CUE.finditer(clause))):
        negated = is_negated(clause, cue.start())
        if _HYPOTHETICAL.search(clause[max(0, cue.start() - 40) : cue.start()]):
            continue
        if negated or not str(cue.lastgroup).startswith("only_negated"):
            is_good = str(cue.lastgroup).endswith("good") != negated
            return ReportedOutcome.GOOD if is_good else ReportedOutcome.BAD
    return ReportedOutcome.UNSAID


def reported_outcomes(
    document: Document, spans: Sequence[tuple[int, int]]
) -> list[ReportedOutcome]:
    """What the report says of each of the ordered spans.

    Its output decides, else the words after it, else those before it.
    """
    edges = [0, *(edge for span in spans for edge in span), len(document.text)]
    gaps = [(edges[i], max(edges[i : i + 2])) for i in range(0, len(edges), 2)]
    said = [
        _split_gap(document, start, end, first=index == 0, last=index == len(spans))
        for index, (start, end) in enumerate(gaps)
    ]
    fails = [bool(_FAILING_OUTPUT.search(_output(document, *gap))) for gap in gaps[1:]]
    result = []
    for index in range(len(spans)):
        after, before = said[index + 1][0], said[index][1]
        if fails[index]:
            result.append(ReportedOutcome.BAD)
        elif any(fails) and _returns_to_prompt(document, *gaps[index + 1]):
            result.append(ReportedOutcome.GOOD)
        else:
            result.append(before if after is ReportedOutcome.UNSAID else after)
    return result


def _returns_to_prompt(document: Document, start: int, end: int) -> bool:
    """In a terminal's transcript, the next prompt shows that nothing more was printed."""
    shown = document.text[start:end] if end - start < _NEARBY else "```"
    return "```" not in shown and "\n" in shown and shown.endswith("$ ")


def _split_gap(
    document: Document, start: int, end: int, *, first: bool, last: bool
) -> tuple[ReportedOutcome, ReportedOutcome]:
    """What the text between two spans says of the one before, and of the one after."""
    if not last and re.search(r"[$#>%] $|^\s*$", document.line_before(end)):
        end = max(start, end - len(document.line_before(end)))
    head = clauses(document.narration(start, min(end, start + _NEARBY)))
    tail = clauses(document.narration(max(start, end - _NEARBY), end))
    backward = forward = ReportedOutcome.UNSAID
    if head and not first:
        same_line = head[0] in document.text[start : start + _NEARBY].partition("\n")[0]
        only_leads_on = len(head) == 1 and not last and _LEADS_ON.search(head[0])
        looks_back = same_line or _LOOKS_BACK.match(head[0])
        if looks_back and not only_leads_on and not _CONTRAST.match(head[0]):
            backward = outcome_in(head[0])
            if backward is ReportedOutcome.GOOD and _OF_ANOTHER_SETUP.search(head[0]):
                backward = ReportedOutcome.UNSAID
            else:
                tail = tail[1:] if len(head) == 1 else tail
    if tail:
        forward = outcome_in(tail[-1])
        if forward is ReportedOutcome.GOOD and tail[-1].endswith(".") and not _leads_on(tail[-1]):
            forward = ReportedOutcome.UNSAID
    return backward, forward


def _leads_on(sentence: str) -> bool:
    return bool(_POINTS_AHEAD.search(sentence) or _LEADS_ON.search(sentence))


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
    return next(
        (reported for reported in said if reported is not ReportedOutcome.UNSAID),
        ReportedOutcome.UNSAID,
    )
