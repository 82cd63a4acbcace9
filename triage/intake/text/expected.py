"""The values that a report says a function should return."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from triage.intake.text.document import line_before
from triage.projects.iree.calls import IGNORED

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
_BARE = re.compile(rf"(\[(?:[\[\]\s,]|{_NUMBER})*+|{_NUMBER}(?![\w.]\w)(?:,? {_NUMBER})*+)(\.\.)?")
_BETWEEN = re.compile(r"(?:[\s`,]|and\b|result\[\d+\]:(?: hal\.buffer_view)?){0,20}")


@dataclass(frozen=True)
class Value:
    """The numbers of one expected result, and its type, such as `2xf32`."""

    type: str | None
    """None for numbers that the report gives without one."""
    numbers: tuple[str, ...]


@dataclass(frozen=True)
class Expectation:
    """The results that a report expects, and where it says so."""

    position: int
    values: tuple[Value, ...]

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


def read_value(text: str, position: int, end: int) -> tuple[Value, bool] | None:
    """The typed value or the list of numbers at `position`, and whether dots cut it short."""
    if typed := TYPED_VALUE.match(text, position, end):
        is_cut = text.startswith(".", typed.end(2)) and (bool(typed[3]) or typed[2].endswith("."))
        return Value(typed[1], _numbers(typed[2])), is_cut
    if bare := _BARE.match(text, position, end):
        return Value(None, _numbers(bare[1])), bool(bare[2])
    return None


def _values(text: str, position: int, end: int) -> tuple[Value, ...]:
    values = []
    while typed := TYPED_VALUE.match(text, position, end):
        if typed[3] or (text.startswith(".", typed.end()) and typed[2].endswith(".")):
            return ()
        values.append(Value(typed[1], _numbers(typed[2])))
        between = _BETWEEN.match(text, typed.end(), end)
        position = between.end() if between else typed.end()
    if not values and (bare := _BARE.match(text, position, end)) and not bare[2]:
        is_counted_noun = not bare[1].startswith("[") and re.match(
            r" (?!but|and|for|here|instead|not|in\b)[a-z]", text[bare.end() : bare.end() + 9]
        )
        values += [] if is_counted_noun else [Value(None, _numbers(bare[1]))]
    return tuple(value for value in values if value.numbers)


def _numbers(text: str) -> tuple[str, ...]:
    return tuple(number.removesuffix(".") for number in re.findall(_NUMBER, text))


def _is_about_something_else(text: str, label: re.Match[str], values: Sequence[Value]) -> bool:
    """Diagnostics say "expected 2" too, and the runtime names one element that differs."""
    line = line_before(text, label.start(), 300)
    return values[0].type is None and bool(re.search(r"error:|element at index|[A-Z_]{6};", line))


def as_outputs(values: Sequence[Value], result_types: Sequence[str]) -> list[str]:
    """One `--expected_output` value for each result; none if the values do not fit the results."""
    if not result_types:
        result_types = [value.type for value in values if value.type]
    outputs, waiting = [], list(values)
    for result in result_types:
        output = _fitted(waiting[0], result) if waiting else None
        outputs.append(output or IGNORED)
        del waiting[: bool(output)]
    return [] if waiting else outputs


def _fitted(value: Value, result: str) -> str | None:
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
