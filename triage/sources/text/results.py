"""The values that a report says a function should return, and those that it shows as wrong."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from triage.projects.iree.calls import IGNORED
from triage.sources.text.document import Document, clauses, line_before
from triage.sources.text.reported_outcome import ReportedOutcome, outcome_in

_NUMBER = r"[-+]?(?:\d+\.?\d*(?:[eE][-+]?\d+)?|\.\d+|(?i:inf|nan)\b)"
_LABEL = re.compile(
    r"""\b(?:(?:should|must|ought[ ]to)[ ](?:have[ ])?(?:be(?:en)?|print|give|return|produce|get
            |output|yield|equal)
        | (?<!as[ ])(?<!-)expect(?:ed|ing|s)?(?!_)|instead[ ]of|rather[ ]than|want(?:ed)?(?=:)
        | but[ ]the[ ]answer
        | (?:correct|right|reference|golden)(?:[ ](?:answer|result|output|value)s?|(?=:))
        | (?:numpy|pytorch|torch|jax|tensorflow|onnx[ ]?runtime)
          (?:[ ](?:gives|returns|prints|says|result|output)|(?=:|[ ]+\|)))""",
    re.IGNORECASE | re.VERBOSE,
)
_FILLER = re.compile(
    r"""(?:[\s:=`*>#~-](?!\d)|[\s:=`*(|]|EXEC[ ]@\S+|result\[\d+\]:(?:[ ]hal\.buffer_view)?
        | (?i:outputs?|results?|values?|answer|behaviou?r|is|are|was|be|to|the|a|it|see|get|this
            |would|should|here|text|console|shell|bash|(?:np\.)?array|tensor|from[ ]\w+
            |\([\w ]{1,30}\))\b\)?){0,60}""",
    re.VERBOSE,
)
_TYPE = r"(?:\d+x){0,12}(?:[su]?i\d+|b?f\d+\w*)"
TYPED_VALUE = re.compile(rf"({_TYPE})=((?:[\[\] ,]|{_NUMBER}(?![\w]))++)(\.\.)?")
_PASTED_VALUE = re.compile(rf"(?<![=\w\"'-]){TYPED_VALUE.pattern}", re.ASCII)
_BARE = re.compile(rf"(\[(?:[\[\]\s,]|{_NUMBER})*+|{_NUMBER}(?![\w.]\w)(?:,? {_NUMBER})*+)(\.\.)?")
_BETWEEN = re.compile(r"(?:[\s`,]|and\b|result\[\d+\]:(?: hal\.buffer_view)?){0,20}")


@dataclass(frozen=True)
class ReportedValue:
    """The numbers of one expected result, and its type, such as `2xf32`."""

    type: str | None
    """None for numbers that the report gives without one."""
    numbers: tuple[str, ...]


@dataclass(frozen=True)
class Expectation:
    """The results that a report expects, and where it says so."""

    position: int
    values: tuple[ReportedValue, ...]

    @property
    def is_tensor(self) -> bool:
        """Whether it has a type or several numbers.

        A lone number may be anything: a size, a count, an exit code.
        """
        return any(value.type or len(value.numbers) > 1 for value in self.values)


def find_expectations(text: str, gaps: Sequence[tuple[int, int]]) -> list[Expectation]:
    """Values that follow words such as "should be" within the ranges in `gaps`."""
    found = []
    for start, end in gaps:
        for label in _LABEL.finditer(text, start, end):
            filler = _FILLER.match(text, label.end(), end)
            values = _values(text, filler.end() if filler else label.end(), end)
            if values and not _is_about_something_else(text, label, values):
                found.append(Expectation(label.start(), values))
    return found


def read_value(text: str, position: int, end: int) -> tuple[ReportedValue, bool] | None:
    """The typed value or the list of numbers at `position`, and whether dots cut it short."""
    if typed := TYPED_VALUE.match(text, position, end):
        is_cut = text.startswith(".", typed.end(2)) and (bool(typed[3]) or typed[2].endswith("."))
        return ReportedValue(typed[1], _numbers(typed[2])), is_cut
    if bare := _BARE.match(text, position, end):
        return ReportedValue(None, _numbers(bare[1])), bool(bare[2])
    return None


def _values(text: str, position: int, end: int) -> tuple[ReportedValue, ...]:
    values = []
    while typed := TYPED_VALUE.match(text, position, end):
        if typed[3] or (text.startswith(".", typed.end()) and typed[2].endswith(".")):
            return ()
        values.append(ReportedValue(typed[1], _numbers(typed[2])))
        between = _BETWEEN.match(text, typed.end(), end)
        position = between.end() if between else typed.end()
    if not values and (bare := _BARE.match(text, position, end)) and not bare[2]:
        is_counted_noun = not bare[1].startswith("[") and re.match(
            r" (?!but|and|for|here|instead|not|in\b)[a-z]", text[bare.end() : bare.end() + 9]
        )
        values += [] if is_counted_noun else [ReportedValue(None, _numbers(bare[1]))]
    return tuple(value for value in values if value.numbers)


def _numbers(text: str) -> tuple[str, ...]:
    return tuple(number.removesuffix(".") for number in re.findall(_NUMBER, text))


def _is_about_something_else(
    text: str, label: re.Match[str], values: Sequence[ReportedValue]
) -> bool:
    """Diagnostics say "expected 2" too, and the runtime names one element that differs."""
    line = line_before(text, label.start(), 300)
    return values[0].type is None and bool(re.search(r"error:|element at index|[A-Z_]{6};", line))


def as_outputs(values: Sequence[ReportedValue], result_types: Sequence[str]) -> list[str]:
    """One `--expected_output` value for each result; none if the values do not fit the results."""
    if not result_types:
        result_types = [value.type for value in values if value.type]
    outputs, waiting = [], list(values)
    for result in result_types:
        output = _fitted(waiting[0], result) if waiting else None
        outputs.append(output or IGNORED)
        del waiting[: bool(output)]
    return [] if waiting else outputs


def _fitted(value: ReportedValue, result: str) -> str | None:
    *shape, element = re.split(r"(?<=[\d?])x", value.type or result)
    if value.type is None and shape == ["?"]:
        shape = [str(len(value.numbers))]
    wanted = re.split(r"(?<=[\d?])x", result)[:-1]
    if len(shape) != len(wanted) or not all(re.fullmatch(r"\d{1,12}", size) for size in shape):
        return None
    if any(size not in ("?", given) for size, given in zip(wanted, shape, strict=True)):
        return None
    is_splat = value.type is not None and len(value.numbers) == 1
    if not is_splat and len(value.numbers) != math.prod(map(int, shape)):
        return None
    return f"{'x'.join([*shape, element])}={' '.join(value.numbers)}"


_RESULT = r"result\[(?P<index>\d+)\]:(?: hal\.buffer_view)?\s*+"
_SHOWN_LABEL = re.compile(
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


def has_results(text: str, gaps: Sequence[tuple[int, int]], inputs: Sequence[str]) -> bool:
    """Whether `gaps` have a value that is no input, be it a wrong result or the right one."""
    found = (each for gap in gaps for each in _PASTED_VALUE.finditer(text, *gap))
    return any(each[0].strip(" ,.") not in inputs for each in found)


def prints(log: str, shown: Sequence[str], *, by_type_only: bool = False) -> bool:
    """Whether the runtime's log has each of the results from `find_shown_results`."""
    printed = [value for label, value, _ in _labelled(log, 0, len(log)) if label["index"]]
    return bool(shown) and all(
        any(_is_alike(each, value) for value in printed) and not (by_type_only and "=" in each)
        for each in shown
    )


def _labelled(
    text: str, start: int, end: int
) -> Iterator[tuple[re.Match[str], ReportedValue, bool]]:
    for label, _ in zip(_SHOWN_LABEL.finditer(text, start, end), range(_MOST_LABELS), strict=False):
        if read := read_value(text, label.end(), end):
            value, is_cut = read
            if len(value.numbers) >= _FEWEST_OF_MANY or (value.type and not is_cut):
                yield label, value, is_cut


def _is_alike(shown: str, printed: ReportedValue) -> bool:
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
