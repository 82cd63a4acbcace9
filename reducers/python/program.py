"""A script with the files beside it, how passes change it, and what its checks depend on."""

import ast
import builtins
import copy
import hashlib
import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import libcst as cst

from reducers.model import Pass, Search, in_chunks
from reducers.text import Text

Node = TypeVar("Node", bound=cst.CSTNode)
Change = Callable[[Any], Any]
"""Gives what is to stand for a node, whose children have been edited already."""
Edit = Mapping[Any, Change]
"""Changes that make sense only together."""
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Global, ast.Nonlocal)
_BODIES = ("body", "orelse", "finalbody", "handlers", "cases")
_ONLY_READ = ("print", "assert_", "show", "info", "debug")


@dataclass(frozen=True)
class ScriptProgram(Text):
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
        spelled = json.dumps({"text": self.text, "files": self.files})
        return hashlib.sha256(spelled.encode()).hexdigest()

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

    def rewritten(self, text: str) -> "ScriptProgram | None":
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
    name: str, edits: Callable[[ScriptProgram], Iterable[Edit]], search: Search = in_chunks
) -> Pass[ScriptProgram, Edit]:
    """A pass whose sites are the edits that `edits` lists."""
    return Pass(name, lambda script: list(edits(script)), _edited, search)


def _edited(script: ScriptProgram, edits: Sequence[Edit]) -> ScriptProgram | None:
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


def statements(tree: ast.AST) -> list[ast.stmt]:
    """All statements in `tree`. Each comes before those that are inside it."""
    return [each for each in ast.walk(tree) if isinstance(each, ast.stmt)]


def spelling(statement: ast.stmt) -> str:
    """A key for comparing statements, without layout and without the statements inside."""
    return ast.dump(_head(statement))


def needed_by(checks: Iterable[ast.stmt], tree: ast.Module) -> set[ast.stmt]:
    """The checks, with all that leads to them and to the values that they look at."""
    everything = statements(tree)
    variables = {name for each in everything for name in _names(each, ast.Store)}
    variables |= {each.arg for each in ast.walk(tree) if isinstance(each, ast.arg)}
    inside = {each: set(statements(each)) for each in everything}
    needed = set(checks)
    running = {each for each in everything if inside[each] & needed}
    while True:
        read = {name for each in needed for name in _names(each, ast.Load)}
        more = {each for each in everything if inside[each] & needed}
        for each in everything:
            if isinstance(each, _DEFINITIONS) and each.name in read and each not in running:
                more |= {inner for inner in inside[each] if not _only_reads(inner)}
            elif _changed_by(each, variables) & read:
                more.add(each)
            elif each in needed:
                more |= {inner for inner in inside[each] if isinstance(inner, _JUMPS)}
        if more <= needed:
            return needed
        needed |= more


def _head(statement: ast.stmt) -> ast.stmt:
    head = copy.copy(statement)
    for field in set(_BODIES) & set(statement._fields):
        setattr(head, field, [])
    return head


def _names(statement: ast.stmt, context: type[ast.expr_context]) -> Iterator[str]:
    for node in ast.walk(_head(statement)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, context):
            yield node.id


def _changed_by(statement: ast.stmt, variables: set[str]) -> set[str]:
    """A call made for its effect may change whatever it is given, as TVM's kernels do."""
    changed = set(_names(statement, ast.Store))
    is_effect = isinstance(statement, ast.Expr | ast.Assign | ast.AugAssign | ast.Delete)
    if is_effect and not changed and not _only_reads(statement):
        return variables.intersection(_names(statement, ast.Load))
    return changed


def _only_reads(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Expr):
        return isinstance(statement, ast.Assert)
    if not isinstance(statement.value, ast.Call):
        return isinstance(statement.value, ast.Constant)
    return ast.unparse(statement.value.func).rpartition(".")[2].startswith(_ONLY_READ)
