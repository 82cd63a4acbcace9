"""A report's text, told apart into what the author says and what they pasted."""

import re
from bisect import bisect_right
from collections.abc import Iterator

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
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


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

    def line_before(self, position: int) -> str:
        """The text between the start of the line and `position`."""
        return line_before(self.text, position)


def line_before(text: str, position: int, limit: int = 400) -> str:
    """The text between the start of the line and `position`, at most `limit` characters of it."""
    return text[max(0, position - limit) : position].rpartition("\n")[2]


def with_fences_closed(post: str) -> str:
    """Closes a code fence that a post leaves open.

    GitHub ends an open fence with the post; it must not run on into the next one.
    """
    return f"{post}\n```" if Document(post.replace("\r", "")).is_fenced(len(post)) else post


def clauses(prose: str) -> list[str]:
    """Splits prose into sentences and lines, and again before each "but"."""
    pieces = (piece.strip(" \t`*_") for piece in _CLAUSE_END.split(prose))
    return [p for p in pieces if len(p) < _LONGEST_CLAUSE and re.search(r"[A-Za-z]{2}", p)]


def ordinal(index: int) -> str:
    """The word "first" for 0, "second" for 1, and so on."""
    return _ORDINALS[index] if index < len(_ORDINALS) else f"no. {index + 1}"
