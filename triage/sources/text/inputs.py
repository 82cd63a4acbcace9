"""Input values that a report gives outside its run command: as numpy arrays, or in prose."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from triage.core.case import Command
from triage.projects.flag_roles import bare_name
from triage.sources.python.walk import array_in
from triage.sources.text.results import TYPED_VALUE

_ARRAY = re.compile(r"(?:\b(\w{1,40}) ?= ?)?\b((?:np|numpy|jnp|torch)\.[a-z]\w{0,20}\()")
_RESULT = re.compile(
    r"(?i)\b(?:expect|want|golden|ref|out|res|got|actual|should|instead|gives|returns)[^\n(]{0,30}\Z"
)
_LABEL = re.compile(r"(?i)\b(?:inputs?|arguments?|args?|called with)\b(?:[\s:`*-]|\w+ ?= )++")
_BETWEEN = re.compile(r"(?:[\s`,*-]|and\b){0,20}")
_FROM_FILE = re.compile(r"(--input|--expected_output)=(?:[\w<>]+=)?@(.+)")
_LONGEST_EXPRESSION = 20_000
_MOST_ARRAYS = 40


def find_inputs(text: str) -> list[str]:
    """The input values that the text gives, in order, spelled as `--input` takes them."""
    return list(_arrays(text)) or next(filter(None, _labelled(text)), [])


def _arrays(text: str) -> Iterator[str]:
    position = 0
    for call in islice(_ARRAY.finditer(text), _MOST_ARRAYS):
        if call.start() < position:
            continue
        expression = _expression(text[call.start(2) : call.start(2) + _LONGEST_EXPRESSION])
        position = call.start(2) + len(expression)
        is_result = _RESULT.search(text[max(0, call.start() - 40) : call.start(2)])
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


def _labelled(text: str) -> Iterator[list[str]]:
    for label in islice(_LABEL.finditer(text), 10 * _MOST_ARRAYS):
        values, position = [], label.end()
        while value := TYPED_VALUE.match(text, position):
            values.append(value[0].strip(" ,."))
            between = _BETWEEN.match(text, value.end())
            position = between.end() if between else value.end()
        yield values


def with_inputs(run: Command, inputs: Sequence[str], count: int | None) -> Command:
    """`run` with `inputs`, if it has none and the function takes that many."""
    if run.has("--input") or len(inputs) != count:
        return run
    return run.setting(*(f"--input={value}" for value in inputs))


def with_saved(run: Command, saved: Mapping[str, str]) -> Command:
    """`run` with the values in place of the files that a script saves them to."""

    def spelled(flag: str) -> str:
        found = _FROM_FILE.fullmatch(flag)
        value = found and saved.get(bare_name(found[2]))
        return f"{found[1]}={value}" if found and value else flag

    return replace(run, flags=tuple(map(spelled, run.flags)))
