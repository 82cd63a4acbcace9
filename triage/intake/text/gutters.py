"""Removing the line numbers that editors, pagers and `cat -n` put before pasted IR."""

import re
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
