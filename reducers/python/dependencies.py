"""What a check in a script depends on. It goes by names alone, and so errs towards too much."""

import ast
import copy
from collections.abc import Iterable, Iterator

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_JUMPS = (ast.Return, ast.Break, ast.Continue, ast.Global, ast.Nonlocal)
_BODIES = ("body", "orelse", "finalbody", "handlers", "cases")
_ONLY_READ = ("print", "assert_", "show", "info", "debug")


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
