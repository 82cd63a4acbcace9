"""A report's text, cleaned and told apart into what the author says and what they pasted."""

import re
import shlex
import textwrap
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

Span = tuple[int, int]
UNSPACED = "\u3000-\u9fff\uac00-\ud7af\uff00-\uffef"
"""Chinese, Japanese and Korean, which go on after a name, a flag or a message with no space."""

_LINE = re.compile(
    r"(?P<gutter>[ \t]*(?P<number>\d+)(?:[ ]*(?P<mark>[|:\u2502\t]))?)(?P<rest>.*\n?)"
)
_IR = re.compile(r'%[\w$.-]++ ?[=:]|func"?[ (]|module ?[{@]')
_FILECHECK_DUMP = "\n<<<<<<\n"
_ESCAPE = re.compile(
    r"[\x1b\u241b](?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z])"
    r"|(?:\^\[|\\x1b|\\033|\\e|\ufffd)\[[\d;]*[mK]"
)
_LONG_DASH = re.compile(r"(?<![^\s\"'`(\[])(?:[\u2013\u2014]-?|-[\u2013\u2014])(?=[A-Za-z])")
_PLAIN = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f", '"')
    | dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-")
    | dict.fromkeys("\ufeff\u200b\u200c\u200d\u200e\u200f\u2060\u00ad", "")
    | {"\u2026": "...", "\u2192": "->"}
)
_TIMESTAMP = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z"
_LINE_PREFIX = re.compile(
    rf"""^(?:
        [ ]{{0,3}}>(?!>>[ ]|>>$)(?:[ ]?>)*(?:[ ]|$|(?=`|[A-Za-z%$]))  # a quote, not Python's prompt
      | (?:[^\t\n]{{1,200}}\t[^\t\n]{{1,200}}\t)?{_TIMESTAMP}(?:[ ]|$)  # Actions, `gh run view`
      | \[(?:{_TIMESTAMP}|(?:\d{{4}}-\d\d-\d\d[ ])?\d\d:\d\d:\d\d(?:\.\d+)?)\][ ]
      | \#\#\[(?:error|warning|group|debug)\]
      | \[build\][ ]
      | \#\d+[ ]\d+\.\d+[ ]  # docker build
      | E(?:[ ]{{3}}|[ ](?=\S)|[ ]*$)  # pytest
    )+""",
    re.MULTILINE | re.VERBOSE,
)
_FAILED_ARGV = re.compile(r"(?<=Command )'\['([^\n]{1,20000}?)'\]'")  # As `subprocess` prints it.
_BETWEEN_WORDS = "', '"
_FENCE = re.compile(
    r"^[ \t]*(?:[-*] |\d+[.)] )?(?:`{3,}|~{3,})[^`\n]*$"
    r"|(?<=[^`\s])[ ]?```[\w+]*$"
    r"|<pre\b[^<>\n]{0,80}>(?:<code\b[^<>\n]{0,80}>)?|(?:</code>)?</pre>",
    re.MULTILINE,
)
_REMARK = re.compile(
    r"(?:^|(?<= ))(?:#|//) [A-Za-z][^\n]{0,200}|^[A-Za-z][A-Za-z ]{0,40}:$", re.MULTILINE
)
_CLAUSE_END = re.compile(
    r"(?<=[.!?;])(?<!e\.g\.)(?<!i\.e\.)\s|\n|\b(?=(?:but|however|whereas)\b)|(?<=, )(?=while\b)",
    re.IGNORECASE,
)
_HTML_TAG = re.compile(r"</?(?:details|summary|p|br|b|code|strong)\b ?/?>")
_LONGEST_CLAUSE = 1000
_EDGE = 50_000


def _without_gutters(text: str) -> str:
    """Removes the line numbers before pasted IR.

    A gutter counts up by one. Tables do that too, so the lines must also look like IR.
    """
    # FileCheck numbers a tool's output so, and that is not the input.
    colon = "" if _FILECHECK_DUMP in text else ":"
    line = rf"^[ \t]*+\d{{1,7}}+(?:[ \t|\u2502{colon}][^\n]*+)?(?:\n|\Z)"
    return re.sub(rf"(?m)(?:{line}){{2,}}+", lambda found: _listings(found[0]), text)


def _listings(numbered: str) -> str:
    if not _IR.search(numbered):
        return numbered
    lines = enumerate(_LINE.finditer(numbered))
    runs = groupby(lines, key=lambda pair: int(pair[1]["number"]) - pair[0])
    return "".join(_listing([line for _, line in run]) for _, run in runs)


def _listing(lines: Sequence[re.Match[str]]) -> str:
    if len(lines) < 2 or not any(_IR.search(line["rest"]) for line in lines):
        return "".join(line[0] for line in lines)
    # Without a mark, only the column tells the gutter's padding from the indentation.
    bare = (
        line["rest"] if line["mark"] else " " * len(line["gutter"]) + line["rest"] for line in lines
    )
    return textwrap.dedent("".join(bare))


def clean(text: str) -> str:
    """`text` as its author's tools first printed it. Lines keep their numbers."""
    text = _ESCAPE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    if not text.isascii():
        text = _LONG_DASH.sub("--", text.replace("\u00a0", " ")).translate(_PLAIN)
    text = _FAILED_ARGV.sub(lambda found: f"`{shlex.join(found[1].split(_BETWEEN_WORDS))}`", text)
    return _without_gutters(_LINE_PREFIX.sub("", text))


class Document:
    """A report's text, with the positions of its code fences."""

    def __init__(self, text: str) -> None:
        self.text = text
        marks = (mark.span() for mark in _FENCE.finditer(text))
        # A fence that opens and closes on one line is inline code.
        self._marks = [mark for mark in marks if "```" not in line_before(text, mark[0], 4000)]
        self._ends = [end for _, end in self._marks]

    def is_fenced(self, position: int) -> bool:
        """Whether `position` is inside a code fence or `<pre>`."""
        return bisect_right(self._ends, position) % 2 == 1

    def parts(self, start: int = 0, end: int | None = None) -> Iterator[tuple[int, str, bool]]:
        """Each stretch between fence marks: its offset, its text, and whether it is fenced."""
        end = len(self.text) if end is None else end
        index = bisect_right(self._ends, start)
        while start < end:
            stop, resume = self._marks[index] if index < len(self._marks) else (end, end)
            yield start, self.text[start : min(stop, end)], index % 2 == 1
            start, index = resume, index + 1

    def narration(self, start: int, end: int) -> str:
        """The prose in a range, with the comments and labels inside its fences."""
        return "\n".join(
            "\n".join(_REMARK.findall(text)) if fenced else _HTML_TAG.sub("", text)
            for _, text, fenced in self.parts(start, end)
        )

    def gaps(self, spans: Iterable[Span]) -> Iterator[Span]:
        """The ranges between `spans`, without the middle of a long log, which has no prose."""
        position = 0
        for start, end in [*sorted(spans), (len(self.text), len(self.text))]:
            if start - position > 2 * _EDGE:
                yield from [(position, position + _EDGE), (start - _EDGE, start)]
            elif start >= position:
                yield position, start
            position = max(position, end)


def line_before(text: str, position: int, limit: int = 400) -> str:
    """The text between the start of the line and `position`, at most `limit` characters of it."""
    return text[max(0, position - limit) : position].rpartition("\n")[2]


def clauses(prose: str) -> list[str]:
    """Splits prose into sentences and lines, and again before each "but"."""
    pieces = (piece.strip(" \t`*_") for piece in _CLAUSE_END.split(prose))
    return [p for p in pieces if len(p) < _LONGEST_CLAUSE and re.search(r"[A-Za-z]{2}", p)]


def phrases(prose: str) -> list[str]:
    """Splits prose into clauses, and again at each comma, bracket and "and"."""
    return [phrase for clause in clauses(prose) for phrase in re.split(r", | and |[()]", clause)]
