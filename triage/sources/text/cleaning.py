"""Undoes what terminals, CI systems, editors and mail clients do to pasted text."""

import re
import shlex
import textwrap
from collections.abc import Sequence
from itertools import groupby

_LINE = re.compile(
    r"(?P<gutter>[ \t]*(?P<number>\d+)(?:[ ]*(?P<mark>[|:\u2502\t]))?)(?P<rest>.*\n?)"
)
_IR = re.compile(r'%[\w$.-]++ ?[=:]|func"?[ (]|module ?[{@]')
_FILECHECK_DUMP = "\n<<<<<<\n"


def without_gutters(text: str) -> str:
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


def clean(text: str) -> str:
    """`text` as its author's tools first printed it. Lines keep their numbers."""
    text = _ESCAPE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    if not text.isascii():
        text = _LONG_DASH.sub("--", text.replace("\u00a0", " ")).translate(_PLAIN)
    text = _FAILED_ARGV.sub(lambda found: f"`{shlex.join(found[1].split(_BETWEEN_WORDS))}`", text)
    return without_gutters(_LINE_PREFIX.sub("", text))
