"""The results that a report pastes as the wrong ones, and whether a run prints those."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from triage.intake.text.document import Document, clauses
from triage.intake.text.expected import Expectation, Value, read_value
from triage.intake.text.reported_outcome import ReportedOutcome, outcome_in

_RESULT = r"result\[(?P<index>\d+)\]:(?: hal\.buffer_view)?\s*+"
_LABEL = re.compile(
    rf"{_RESULT}|\b(?:actual|got|gets?|gives|returns|prints|produces|outputs|iree"
    r"|(?<!expected )(?:output|result)(?=:))"
    r"(?: (?:is|was|results?|outputs?|values?|instead))*[\s:=`]++",
    re.IGNORECASE,
)
_WRONG_TYPE = re.compile(r"\[FAILED\] result\[\d+\]: metadata is (\w+); expected that the view ma")
_CUT = "..."
_FEWEST_OF_MANY = 3
_PRINTED_PRECISION = 5e-6  # The runtime prints six digits.
_MOST_LABELS = 200


def find_shown_results(
    document: Document, gaps: Sequence[tuple[int, int]], expectations: Sequence[Expectation]
) -> tuple[str, ...]:
    """The wrong results within `gaps`; none if it is not plain which of several are meant."""
    right = {value.numbers for each in expectations for value in each.values}
    by_index = defaultdict(list)
    for start, end in gaps:
        if types := _WRONG_TYPE.findall(document.text, start, end):
            return tuple(dict.fromkeys(types))
        for label, value, is_cut in _labelled(document.text, start, end):
            said = clauses(document.narration(max(start, label.start() - 600), label.end()))
            is_right = said and outcome_in(said[-1]) is ReportedOutcome.GOOD
            if not is_right and value.numbers not in right:
                spelled = f"{value.type or ''}={' '.join([*value.numbers, *[_CUT] * is_cut])}"
                by_index[label["index"] or "0"].append(spelled)
    if any(len({each.partition("=")[2] for each in shown}) > 1 for shown in by_index.values()):
        return ()
    return tuple(max(shown, key=len) for shown in by_index.values())


def prints(log: str, shown: Sequence[str], *, by_type_only: bool = False) -> bool:
    """Whether the runtime's log has each of the results from `find_shown_results`."""
    printed = [value for label, value, _ in _labelled(log, 0, len(log)) if label["index"]]
    return bool(shown) and all(
        any(_is_alike(each, value) for value in printed) and not (by_type_only and "=" in each)
        for each in shown
    )


def _labelled(text: str, start: int, end: int) -> Iterator[tuple[re.Match[str], Value, bool]]:
    for label, _ in zip(_LABEL.finditer(text, start, end), range(_MOST_LABELS), strict=False):
        if read := read_value(text, label.end(), end):
            value, is_cut = read
            if len(value.numbers) >= _FEWEST_OF_MANY or (value.type and not is_cut):
                yield label, value, is_cut


def _is_alike(shown: str, printed: Value) -> bool:
    type_, has_numbers, spelled = shown.partition("=")
    numbers = spelled.removesuffix(_CUT).split()
    is_as_long = spelled.endswith(_CUT) or len(numbers) == len(printed.numbers)
    if type_ not in ("", printed.type) or (has_numbers and not is_as_long):
        return False
    pairs = zip(map(float, numbers), map(float, printed.numbers), strict=False)
    return all(
        math.isclose(one, other, rel_tol=_PRINTED_PRECISION) or str(one) == str(other) == "nan"
        for one, other in pairs
    )
