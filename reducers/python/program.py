"""A script with the files beside it, and the one way in which passes change it."""

import ast
import builtins
import hashlib
import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import libcst as cst

from reducers.model import Pass
from reducers.search import Search, in_chunks
from reducers.text import Text

Node = TypeVar("Node", bound=cst.CSTNode)
Change = Callable[[Any], Any]
"""Gives what is to stand for a node, whose children have been edited already."""
Edit = Mapping[Any, Change]
"""Changes that make sense only together."""


@dataclass(frozen=True)
class Script(Text):
    """A Python script. `files` are the names of the modules and the data that it may use."""

    files: tuple[str, ...] = ()

    def write(self, path: Path) -> None:
        path.write_text(self.text, encoding="utf-8")

    @cached_property
    def tree(self) -> cst.Module:
        """The concrete syntax tree, which keeps comments and layout."""
        return cst.parse_module(self.text)

    @cached_property
    def syntax(self) -> ast.Module:
        """The abstract syntax tree, which is far quicker to get than `tree`."""
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(self.text)

    @cached_property
    def size(self) -> tuple[int, ...]:
        """The key that a gain lowers: files, nodes, the sum of the integers, characters."""
        nodes = list(ast.walk(self.syntax))
        values = (node.value for node in nodes if isinstance(node, ast.Constant))
        numbers = sum(value for value in values if isinstance(value, int))
        return len(self.files), len(nodes), numbers, len(self.text)

    @property
    def digest(self) -> str:
        return hashlib.sha256(
            json.dumps({"text": self.text, "files": self.files}).encode()
        ).hexdigest()

    @cached_property
    def undefined_names(self) -> set[str]:
        """The names that are read somewhere and bound nowhere."""
        read: set[str] = set()
        bound = set(dir(builtins))
        for node in ast.walk(self.syntax):
            if isinstance(node, ast.Name):
                (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
            elif isinstance(node, ast.arg):
                bound.add(node.arg)
            elif isinstance(node, ast.alias):
                bound.add(node.asname or node.name.partition(".")[0])
            elif isinstance(name := getattr(node, "name", None), str):
                bound.add(name)
        return read - bound

    def rewritten(self, text: str) -> "Script | None":
        """The script with new text, or None if that does not parse or leaves a name undefined."""
        result = replace(self, text=text)
        try:
            return result if result.undefined_names <= self.undefined_names else None
        except SyntaxError:
            return None

    def nodes(self, kind: type[Node]) -> list[Node]:
        """The nodes of one kind, in the order of the text."""
        return [node for node in self.all_nodes if isinstance(node, kind)]

    @cached_property
    def all_nodes(self) -> list[cst.CSTNode]:
        return list(walk(self.tree))


def walk(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The node and all within it in the order of the text, less layout and f-strings' insides."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, cst.FormattedString):
            children = reversed(node.children)
            pending += (each for each in children if not isinstance(each, cst.SimpleWhitespace))


def removed(_node: cst.CSTNode) -> cst.RemovalSentinel:
    """The change that deletes a node."""
    return cst.RemoveFromParent()


def editing(
    name: str, edits: Callable[[Script], Iterable[Edit]], search: Search = in_chunks
) -> Pass[Script, Edit]:
    """A pass whose sites are the edits that `edits` lists."""
    return Pass(name, lambda script: list(edits(script)), _edited, search)


def _edited(script: Script, edits: Sequence[Edit]) -> Script | None:
    changes = {node: change for edit in edits for node, change in edit.items()}
    try:
        return script.rewritten(script.tree.visit(_Editor(changes)).code)
    except (cst.CSTValidationError, TypeError):  # The node cannot be left out there.
        return None


class _Editor(cst.CSTTransformer):
    def __init__(self, changes: Edit) -> None:
        self._changes = changes

    def on_leave(self, original_node: Any, updated_node: Any) -> Any:
        for field in ("args", "elements", "params"):
            before, after = (getattr(node, field, []) for node in (original_node, updated_node))
            if isinstance(after, Sequence) and 0 < len(after) < len(before):
                # The last item brings the layout of the list's end.
                last = after[-1].with_changes(comma=before[-1].comma)
                updated_node = updated_node.with_changes(**{field: [*after[:-1], last]})
        change = self._changes.get(original_node)
        return change(updated_node) if change else updated_node
