"""Reduces text with no grammar: for bugs in the parser, and IR that cannot be printed."""

import hashlib
import re
from bisect import bisect
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from reducers.brackets import STRING, groups
from reducers.model import Pass, Schedule, first_that_works

Span = tuple[int, int]
_MOST_BYTES_FOR_TOKENS = 4000
_MOST_LINES_TO_AIM_AT = 64
_LONGEST_CHAIN = 8
_NAME = re.compile(r"[%#!@][\w$.-]+")
# Results, an alias, the arguments of a block, or a function or global with its arguments.
_DEFINES = re.compile(r"\s*(?:[%#!][^=(]*=|\^.*|[\w.]*(?:func|global)(?: \w+)* @.*)")


@dataclass(frozen=True)
class Text:
    """A file to reduce. It has one character per byte, so any file comes back as it was."""

    text: str

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path.read_bytes().decode("latin-1"))

    def write(self, path: Path) -> None:
        path.write_bytes(self.text.encode("latin-1"))

    @property
    def size(self) -> tuple[int, ...]:
        return (len(self.text),)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode("latin-1")).hexdigest()


def without_spans(text: str, spans: Sequence[Span]) -> str:
    """`text` with these spans deleted. They may overlap."""
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(text[position:start])
        position = max(position, end)
    return "".join(kept) + text[position:]


def _deleting(name: str, find: Callable[[str], list[Span]]) -> Pass[Text, Span]:
    return Pass(
        name,
        lambda program: find(program.text),
        lambda program, spans: Text(without_spans(program.text, spans)),
    )


def _lines(text: str) -> list[Span]:
    return [line.span() for line in re.finditer(r"[^\n]*\n|[^\n]+", text)]


def _blocks(text: str) -> list[Span]:
    """The whole lines from each `{` that ends a line to its `}`."""
    return sorted(
        (text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text))
        for start, end in groups(text)
        if text.startswith(("{\n", "{\r\n"), start)
    )


def _bracket_contents(text: str) -> list[Span]:
    return sorted((start + 1, end - 1) for start, end in groups(text) if end - start > 2)


def _tokens(text: str) -> list[Span]:
    if len(text) > _MOST_BYTES_FOR_TOKENS:
        return []
    return [token.span() for token in re.finditer(rf" *(?:{STRING}|[\w%@#!.$]+|\S)", text)]


class _Outline:
    """The lines of a text, numbered from 0, with the brackets and the names that connect them."""

    def __init__(self, text: str) -> None:
        spans = _lines(text)
        starts = [start for start, _ in spans]
        self.lines = [text[start:end] for start, end in spans]
        pairs = ((bisect(starts, a) - 1, bisect(starts, z - 1) - 1) for a, z in groups(text))
        self.brackets = [(first, last) for first, last in pairs if first < last]

    def around(self, kept: set[int]) -> set[int]:
        """`kept`, with the lines that open and close what they are in, and all that they open."""
        opened = (range(first, last + 1) for first, last in self.brackets if first in kept)
        return self._with_brackets(kept.union(*opened))

    def with_definitions(self, kept: set[int]) -> set[int]:
        """`kept`, with its blocks' last lines, and the lines that define the names in all those."""
        for _ in range(_LONGEST_CHAIN):
            ends = {last - 1 for _, last in self.brackets if last in kept}
            used = {each for line in kept for each in self._definitions(line)}
            kept = self._with_brackets(kept | ends) | self.around(used - kept)
        return kept

    def functions_of(self, kept: set[int]) -> set[int]:
        """The whole functions that these lines are in."""
        heads = (first for first, last in self.brackets if any(first <= n <= last for n in kept))
        return self.around(kept | {head for head in heads if "func" in self.lines[head]})

    def _with_brackets(self, kept: set[int]) -> set[int]:
        while True:
            kept_up_to = partial(bisect, sorted(kept))
            holding = (p for p in self.brackets if kept_up_to(p[1]) > kept_up_to(p[0] - 1))
            ends = {line for pair in holding for line in pair}
            if ends <= kept:
                return kept
            kept = kept | ends

    def _definitions(self, line: int) -> Iterator[int]:
        for name in set(_NAME.findall(self.lines[line])):
            # A value's is the nearest one above. A symbol may also be defined further down.
            places = self._defined.get(name, [])
            above = [place for place in places if place <= line]
            yield from above[-1:] or (places[:1] if name.startswith("@") else [])

    @cached_property
    def _defined(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, line in enumerate(self.lines):
            for name in _NAME.findall(head[0]) if (head := _DEFINES.match(line)) else ():
                found.setdefault(name, []).append(number)
        return found


def aimed_schedule(line_numbers: Collection[int]) -> Schedule[Text]:
    """`SCHEDULE`, after first trying the lines that a failure points at, which count from 1.

    They are tried alone, then with what they refer to, and then with their whole functions.
    """

    def guesses(program: Text) -> list[str]:
        if not 0 < len(line_numbers) <= _MOST_LINES_TO_AIM_AT:
            return []
        outline = _Outline(program.text)
        pointed = {number - 1 for number in line_numbers if 0 < number <= len(outline.lines)}
        alone, whole = outline.around(pointed), outline.functions_of(pointed)
        kept = [alone, outline.with_definitions(alone), outline.with_definitions(whole)]
        return ["".join(outline.lines[line] for line in sorted(each)) for each in kept if each]

    aim = Pass("aim", guesses, lambda _program, texts: Text(texts[0]), first_that_works)
    return replace(SCHEDULE, opening=[aim])


SCHEDULE = Schedule(
    tiers=[
        [_deleting("blocks", _blocks), _deleting("lines", _lines)],
        [_deleting("brackets", _bracket_contents), _deleting("tokens", _tokens)],
    ]
)
