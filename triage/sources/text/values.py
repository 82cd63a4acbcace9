"""The values that a report gives: inputs, the results that it expects, and the wrong ones."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from triage.projects.iree.calls import IGNORED
from triage.sources.python.walk import array_in
from triage.sources.text.document import Document, Span, clauses, line_before
from triage.sources.text.reported_outcome import ReportedOutcome, outcome_in

_NUMBER = r"[-+]?(?:\d+\.?\d*(?:[eE][-+]?\d+)?|\.\d+|(?i:inf|nan)\b)"
_EXPECTED_LABEL = re.compile(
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
_TYPED = re.compile(
    rf"({_TYPE})=((?:[\[\] ,]|{_NUMBER}(?![\w]))++)(\.\.|(?<=\.)\.)?"
    r"(?:[\s`,*-]|and\b|result\[\d+\]:(?: hal\.buffer_view)?){0,20}"
)
_PASTED = re.compile(rf"(?<![=\w\"'-])(?={_TYPE}=)|(?<![=\w\[\]])(?<!\] )(?=\[)", re.ASCII)
_BARE = re.compile(rf"(\[(?:[\[\]\s,]|{_NUMBER})*+|{_NUMBER}(?![\w.]\w)(?:,? {_NUMBER})*+)(\.\.)?")
_COUNT_OF_A_NOUN = re.compile(rf"{_NUMBER} (?!but|and|for|here|instead|not|in\b)[a-z]")
# Diagnostics say "expected 2" too, and the runtime names one element that differs.
_IN_A_LOG = re.compile(r"error:|element at index|[A-Z_]{6};")
_SHOWN_LABEL = re.compile(
    r"(?i)result\[(?P<index>\d+)\]:(?: hal\.buffer_view)?\s*+"
    r"|\b(?:actual|got|gets?|gives|returns|prints|produces|outputs|iree"
    r"|(?<!expected )(?:output|result)(?=:))"
    r"(?: (?:is|was|results?|outputs?|values?|instead))*[\s:=`]++"
)
_WRONG_TYPE = re.compile(r"\[FAILED\] result\[\d+\]: metadata is (\w+); expected that the view ma")
_INPUT_LABEL = re.compile(r"(?i)\b(?:inputs?|arguments?|args?|called with)\b(?:[\s:`*-]|\w+ ?= )++")
_ARRAY = re.compile(r"(?:\b\w{1,40} ?= ?)?\b((?:np|numpy|jnp|torch)\.[a-z]\w{0,20}\()")
_BEFORE_A_RESULT = re.compile(
    r"(?i)\b(?:expect|want|golden|ref|out|res|got|actual|should|instead|gives|returns)[^\n(]{0,30}\Z"
)
_CUT = "..."
_FEWEST_OF_MANY = 3
# The runtime prints six digits, and some machines flush subnormal numbers to zero.
_AS_PRINTED = {"rel_tol": 5e-6, "abs_tol": 1.2e-38}
_MOST_LABELS = 400
_MOST_ARRAYS = 40
_MOST_COMPARED = 100_000
_LONGEST_EXPRESSION = 20_000


class Value(NamedTuple):
    """A tensor's type, such as `2xf32`, and its numbers. The type is empty if none is given."""

    type: str
    numbers: list[str]
    is_cut: bool = False
    """Whether dots stand for more numbers."""

    def __str__(self) -> str:
        return f"{self.type}={' '.join([*self.numbers, *[_CUT] * self.is_cut])}"


def _values_at(text: str, position: int) -> list[Value]:
    """The typed values that follow each other at `position`, else one list of numbers."""
    values = []
    while typed := _TYPED.match(text, position):
        values.append(Value(typed[1], _numbers(typed[2]), bool(typed[3])))
        position = typed.end()
    if not values and (bare := _BARE.match(text, position)):
        values.append(Value("", _numbers(bare[1]), bool(bare[2])))
    return values


def _numbers(text: str) -> list[str]:
    return [number.removesuffix(".") for number in re.findall(_NUMBER, text)]


def find_inputs(text: str) -> list[str]:
    """The input values that the text gives, in order, spelled as `--input` takes them."""
    labels = islice(_INPUT_LABEL.finditer(text), _MOST_LABELS)
    typed = ([str(v) for v in _values_at(text, label.end()) if v.type] for label in labels)
    return list(_arrays(text)) or next(filter(None, typed), [])


def _arrays(text: str) -> Iterator[str]:
    position = 0
    for call in islice(_ARRAY.finditer(text), _MOST_ARRAYS):
        if call.start() < position:
            continue
        expression = _expression(text[call.start(1) : call.start(1) + _LONGEST_EXPRESSION])
        position = call.start(1) + len(expression)
        is_result = _BEFORE_A_RESULT.search(text[max(0, call.start() - 40) : call.start(1)])
        if not is_result and (array := array_in(expression)):
            yield str(array)


def _expression(text: str) -> str:
    """A call, with the methods that are called on its result."""
    depth = 0
    for bracket in re.finditer(r"[()]", text):
        depth += 1 if bracket[0] == "(" else -1
        if depth == 0 and not re.match(r"\.\w+\(", text[bracket.end() : bracket.end() + 30]):
            return text[: bracket.end()]
    return ""


def find_expected(text: str, gaps: Sequence[Span]) -> dict[int, list[Value]]:
    """The values that follow words such as "should be", by the position of those words."""
    found = {}
    for start, end in gaps:
        for label in _EXPECTED_LABEL.finditer(text, start, end):
            position = (_FILLER.match(text, label.end(), end) or label).end()
            values = [each for each in _values_at(text, position) if each.numbers]
            if not values or position == end or any(each.is_cut for each in values):
                continue
            is_logged = _IN_A_LOG.search(line_before(text, label.start()))
            if values[0].type or not (is_logged or _COUNT_OF_A_NOUN.match(text, position)):
                found[label.start()] = values
    return found


def as_outputs(values: Sequence[Value], result_types: Sequence[str]) -> list[str]:
    """One `--expected_output` value for each result; none if the values do not fit the results."""
    outputs, waiting = [], list(values)
    for result in result_types or [value.type for value in values if value.type]:
        output = _fitted(waiting[0], result) if waiting else None
        outputs.append(output or IGNORED)
        del waiting[: bool(output)]
    return [] if waiting else outputs


def _fitted(value: Value, result: str) -> str | None:
    *shape, element = re.split(r"(?<=[\d?])x", value.type or result)
    if not value.type and shape == ["?"]:
        shape = [str(len(value.numbers))]
    wanted = re.split(r"(?<=[\d?])x", result)[:-1]
    if len(shape) != len(wanted) or not all(re.fullmatch(r"\d{1,12}", size) for size in shape):
        return None
    if any(size not in ("?", given) for size, given in zip(wanted, shape, strict=True)):
        return None
    is_splat = value.type and len(value.numbers) == 1
    if not is_splat and len(value.numbers) != math.prod(map(int, shape)):
        return None
    return str(Value("x".join([*shape, element]), value.numbers))


def find_wrong(document: Document, gaps: Sequence[Span], right: Sequence[Value]) -> tuple[str, ...]:
    """The wrong results within `gaps`; none if it is not plain which of several are meant."""
    by_index: dict[str, list[Value]] = defaultdict(list)
    for start, end in gaps:
        if types := _WRONG_TYPE.findall(document.text, start, end):
            return tuple(dict.fromkeys(types))
        for label, value in _shown(document.text, start, end):
            said = clauses(document.narration(max(start, label.start() - 600), label.end()))
            is_right = said and outcome_in(said[-1]) is ReportedOutcome.GOOD
            if not is_right and all(value.numbers != each.numbers for each in right):
                by_index[label["index"] or "0"].append(value)
    # The runtime prints a type, so a bare list beside a typed value is another program's result.
    by_index = {at: [v for v in shown if v.type] or shown for at, shown in by_index.items()}
    if any(value[1:] != shown[0][1:] for shown in by_index.values() for value in shown):
        return ()
    return tuple(max(map(str, shown), key=len) for shown in by_index.values())


def pasted_results(text: str, gaps: Sequence[Span], inputs: Sequence[str]) -> list[Value]:
    """The typed values and the lists in `gaps` that are no inputs, whatever is said of them."""
    given = [list(map(float, _numbers(each.partition("=")[2]))) for each in inputs]
    starts = (found.start() for gap in gaps for found in _PASTED.finditer(text, *gap))
    values = (value for at in islice(starts, _MOST_LABELS) for value in _values_at(text, at)[:1])
    return [value for value in values if list(map(float, value.numbers)) not in given]


def contrasted(pasted: Sequence[Value]) -> tuple[str, ...]:
    """The one typed value, if a list of as many other numbers is set against it."""
    typed = [value for value in pasted if value.type]
    if len(set(map(str, typed))) != 1 or len(typed[0].numbers) < _FEWEST_OF_MANY:
        return ()
    lists = (each for each in pasted if len(each.numbers) == len(typed[0].numbers))
    return (str(typed[0]),) if any(not _is_alike(str(v), typed[0]) for v in lists) else ()


def returns(outputs: Sequence[Any], wrong: Sequence[str]) -> bool:
    """Whether arrays have the numbers of each of the results from `find_wrong`."""
    numbers = [list(map(str, each.ravel()[:_MOST_COMPARED].astype(float))) for each in outputs]
    untyped = [f"={each.partition('=')[2]}" for each in wrong]
    return all(any(_is_alike(each, Value("", some)) for some in numbers) for each in untyped)


def prints(log: str, wrong: Sequence[str], *, by_type_only: bool = False) -> bool:
    """Whether the runtime's log has each of the results from `find_wrong`."""
    printed = [value for label, value in _shown(log, 0, len(log)) if label["index"]]
    if by_type_only and any("=" in each for each in wrong):
        return False
    return all(any(_is_alike(each, value) for value in printed) for each in wrong)


def _shown(text: str, start: int, end: int) -> Iterator[tuple[re.Match[str], Value]]:
    for label in islice(_SHOWN_LABEL.finditer(text, start, end), _MOST_LABELS):
        for value in _values_at(text, label.end())[:1]:
            if len(value.numbers) >= _FEWEST_OF_MANY or (value.type and not value.is_cut):
                yield label, value


def _is_alike(shown: str, printed: Value) -> bool:
    type_, has_numbers, spelled = shown.partition("=")
    numbers = spelled.removesuffix(_CUT).split()
    is_as_long = not has_numbers or spelled.endswith(_CUT) or len(numbers) == len(printed.numbers)
    pairs = zip(map(float, numbers), map(float, printed.numbers), strict=False)
    close = (math.isclose(a, b, **_AS_PRINTED) or str(a) == str(b) for a, b in pairs)
    return type_ in ("", printed.type) and is_as_long and all(close)
