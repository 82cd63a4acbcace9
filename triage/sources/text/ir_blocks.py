"""Finding MLIR programs in text, fenced or not, by how they start and where their brackets end."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from triage.sources.text.document import line_before


class Flaw(Enum):
    """Why a block is not simply the input."""

    ECHO = auto()
    DUMP = auto()
    CUT_OFF = auto()
    UNCLOSED = auto()
    """Only its last braces were missing, and we added them."""


@dataclass(frozen=True)
class IrBlock:
    """A stretch of a report that is MLIR. `text` has any braces that were added."""

    start: int
    end: int
    text: str
    flaw: Flaw | None = None


_SYMBOL_OP = r"""
    (?:builtin\.)?module(?:[ ]+@(?:[\w$.-]+|"[^"\n]*"))?[ ]*(?:attributes[ ]*)?\{
  | "(?:builtin\.module|\w+\.func|\w+\.executable)"\(\)
  | (?:func|util|llvm|vm|gpu|tt)\.func[ ]+(?:\w+[ ]+)?@(?:[\w$.-]+|"[^"\n]*")[ ]?\(
"""
_ITEM = rf"""
    {_SYMBOL_OP}
  | [#!][A-Za-z_][\w$.-]*[ ]*=[ ]*(?=[\w#!\[{{"(])
  | func[ ]+(?:\w+[ ]+)?@
  | [a-z_]+\.[a-z_.]+[ ]+(?:(?:public|private|mutable|constant|"private")[ ]+)*@
  | util\.initializer\b(?!["'])
  | \{{-\#
"""
_START = re.compile(
    rf"(?:^[ \t]*|(?<=[`:>\"']))(?P<item>{_ITEM})"
    rf"|(?<=[ ])(?P<inline>{_SYMBOL_OP}|[#!]\w+[ ]?=[ ]?(?:affine_|tensor<|\#\w+\.))",
    re.MULTILINE | re.VERBOSE,
)
_OPENS_BODY = re.compile(_SYMBOL_OP, re.VERBOSE)
_NEXT_ITEM = re.compile(
    rf"(?:\s|//(?![^\n]{{0,20}}IR[ ]Dump)[^\n]*+)*+(?=(?:{_ITEM}))", re.MULTILINE | re.VERBOSE
)
_TRAILING_COMMENTS = re.compile(r"(?:\s*+//(?![^\n]{0,20}IR Dump)[^\n]*+)*+")
_DIAGNOSTIC = r"(?:error|warning|note|remark):"
_TOKEN = re.compile(
    rf"""
    (?P<barrier>`|~~~|\"\"\"|'''|</code>|</pre>
      | ^[ \t]*+(?:\^~*[ ]*$|\S{{0,300}}?[ ]?{_DIAGNOSTIC}[ ]|\$[ ]|//[^\n]{{0,20}}IR[ ]Dump
                 |[A-Za-z][a-z']*+,?(?:[ ][a-z']++,?){{3}}(?!\w)))
  | "(?:[^"\\\n]++|\\.)*+"
  | //[^\n]*+
  | (?P<open>[(\[{{]) | (?P<close>[)\]}}]) | (?P<line>\n)
    """,
    re.MULTILINE | re.VERBOSE,
)
_GOES_ON = re.compile(r"\s*+(?:->|:\s*\(|\{(?!-#)|attributes\b|loc\()")
_AFTER_BRACE = re.compile(rf"{_GOES_ON.pattern}| *+(?:[>,=@]|: *+(?:tensor|[if]\d|index|!))")
_LOCATED = re.compile(rf"(?:\d|\)): {_DIAGNOSTIC}|^[ \t]*{_DIAGNOSTIC}")
_CARET = re.compile(r"[^\n]*+\n[ \t]*+\^~*[ ]*$", re.MULTILINE)
_DUMP_HEADER = re.compile(r"IR Dump (?:After|Before)")
_LAST_STATEMENT = re.compile(r"(?:\}|return\b[^\n]*)\Z")
_RESULT_TYPE = re.compile(
    r"tensor<((?:[\d?]+x)*\w+)[>,]|vtensor<\[([\d?, ]*)\],\s*(\w+)>|(?<![\w<])([if]\d+|index)\b"
)


def find_blocks(text: str) -> Iterator[IrBlock]:
    """Every run of top-level ops that has a body, in order."""
    position = floor = 0
    while found := _START.search(text, position):
        first = found.start("item" if found["item"] else "inline")
        if line_before(text, first).lstrip().startswith("//"):
            position = found.end()
            continue
        start = _with_leading_comments(text, first, floor)
        block = _read_block(text, start, first, _flaw_from_context(text, start, first, floor))
        position = floor = max(block.end, found.end())
        if block.flaw is Flaw.ECHO or re.search(r"\{\s*[%^\"\w/}#]", block.text):
            yield block


def _flaw_from_context(text: str, start: int, first: int, floor: int) -> Flaw | None:
    before = text[max(floor, start - 2000) : first]
    if _DUMP_HEADER.search(before[-len(text[start:first]) - 300 :].rpartition("```\n")[2]):
        return Flaw.DUMP
    is_printed = before.rstrip().endswith("see current operation:") or _CARET.match(text, first)
    if is_printed or re.search(rf"\d: {_DIAGNOSTIC}", line_before(text, first)):
        return Flaw.ECHO
    return None


def _read_block(text: str, start: int, first: int, flaw: Flaw | None) -> IrBlock:
    line_end = text.find("\n", first, first + 100_000)
    if flaw is Flaw.ECHO and _CARET.match(text, first):
        return IrBlock(start, max(line_end, first), text[first : max(line_end, first)], flaw)
    end, unclosed = _item_end(text, first)
    while not unclosed and (following := _NEXT_ITEM.match(text, end)):
        end, unclosed = _item_end(text, following.end())
    if not unclosed:
        end = comments.end() if (comments := _TRAILING_COMMENTS.match(text, end)) else end
        return IrBlock(start, end, text[start:end].strip() + "\n", flaw)
    lines_before = text[max(0, first - 2000) : first].split("\n")[-2:]
    if first < line_end < end and any(map(_LOCATED.search, lines_before)):
        return IrBlock(start, line_end, text[first:line_end], Flaw.ECHO)
    body = text[start:end].strip()
    if set(unclosed) == {"{"} and len(unclosed) <= 2 and _LAST_STATEMENT.search(body[-400:]):
        return IrBlock(start, end, body + "\n}" * len(unclosed) + "\n", flaw or Flaw.UNCLOSED)
    return IrBlock(start, end, body + "\n", flaw or Flaw.CUT_OFF)


def _item_end(text: str, start: int) -> tuple[int, list[str]]:
    """Where the op or alias at `start` ends, and the brackets that are still open there."""
    stack: list[str] = []
    is_alias = text[start] in "#!"
    for token in _TOKEN.finditer(text, start):
        if token["barrier"] is not None and token.start() > start:
            return token.start(), stack
        if token["open"]:
            if is_alias and not stack:  # Where line ends were lost, an op follows on the same line.
                is_alias = not _OPENS_BODY.search(text, max(start, token.end() - 200), token.end())
            stack.append(token["open"])
        elif token["close"] and not stack:
            return token.start(), stack
        elif token["close"]:
            stack.pop()
            # Prose or the next op can follow a closing brace on the same line.
            is_last = not (stack or is_alias) and token["close"] == "}"
            if is_last and not _AFTER_BRACE.match(text, token.end()):
                return token.end(), stack
        elif token["line"] and not stack and not _GOES_ON.match(text, token.end()):
            return token.start(), stack
    return len(text), stack


def _with_leading_comments(text: str, position: int, floor: int) -> int:
    start = position
    *lines, same_line = text[max(floor, position - 20_000) : position].split("\n")
    if same_line.strip():
        return start
    position -= len(same_line)
    for line in reversed(lines):
        position -= len(line) + 1
        if line.lstrip().startswith("//"):
            start = position
        elif line.strip():
            break
    return start


def function_names(program: str) -> list[str]:
    """The functions that a module exports."""
    return re.findall(r'\bfunc (?:public )?@"?([\w$.]+)', program)


def signature(program: str, function: str | None) -> tuple[int | None, list[str]]:
    """How many arguments a function takes, and its results in the runtime's spelling: `2x?xf32`.

    It is the function so named, else `main`, else the first. The count is None if there is none.
    """
    names = function_names(program)
    name = function or ("main" if "main" in names else next(iter(names), ""))
    if not (header := re.search(rf'\bfunc (?:public )?@"?{re.escape(name)}"?\(', program)):
        return None, []
    text = program[header.end() : header.end() + 20_000]
    aliases = dict(re.findall(r"(?m)^(![\w.]+) = (.{1,200})", program[: header.start()]))
    text = re.sub(r"![\w.]+", lambda alias: aliases.get(alias[0], alias[0]), text)
    arguments, _, results = re.sub(r"\{[^{}\n%]*\}", "", text).partition("{")[0].partition("->")
    return arguments.count("%"), [
        tensor or scalar or "x".join([*re.findall(r"[\d?]+", shape), element.replace("si", "i")])
        for tensor, shape, element, scalar in _RESULT_TYPE.findall(results)
    ]
