"""Deletes comments and blank lines."""

from collections.abc import Iterator

import libcst as cst

from reducers.python.program import Edit, Script, editing, removed


def _comments(script: Script) -> Iterator[Edit]:
    yield from ({line: removed} for line in script.nodes(cst.EmptyLine))
    for end in script.nodes(cst.TrailingWhitespace):
        if end.comment:
            yield {end: lambda _: cst.TrailingWhitespace()}


COMMENTS = editing("comments", _comments)
