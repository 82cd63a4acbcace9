"""Reduces text with no grammar: for bugs in the parser, and IR that cannot be printed."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from reducers.brackets import STRING, groups
from reducers.model import Pass, Schedule

Span = tuple[int, int]
_MOST_BYTES_FOR_TOKENS = 4000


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


SCHEDULE = Schedule(
    tiers=[
        [_deleting("blocks", _blocks), _deleting("lines", _lines)],
        [_deleting("brackets", _bracket_contents), _deleting("tokens", _tokens)],
    ]
)
