"""Saves a report's Python script, with the modules and IR that the report gives beside it."""

import ast
import re
from collections.abc import Iterator

from triage.core.case import Script
from triage.sources.contents import Contents
from triage.sources.text.document import Document
from triage.system import process

_FILE_NAME = re.compile(r"(?<![\w.-])([A-Za-z_]\w{0,80}\.py)\b")
_PLAIN_NAME = re.compile(r"\w[\w.-]{0,100}")
_SCRIPT = "script.py"


def script_in(text: str, contents: Contents) -> Script | None:
    """The first snippet that imports something, calls something, and is not itself imported."""
    imported = {name for snippet in contents.snippets for name in _imports(snippet.tree)}
    modules = {name: code for name, code in _named_blocks(text) if name[:-3] in imported}
    for snippet in contents.snippets:
        has_call = any(isinstance(node, ast.Call) for node in ast.walk(snippet.tree))
        is_module = any(snippet.code.strip() in code for code in modules.values())
        if has_call and any(_imports(snippet.tree)) and not is_module:
            programs = {p.name: p.text for p in contents.programs if p.name and not p.path}
            folder = process.lasting_scratch()
            for name, code in {**programs, **modules, _SCRIPT: snippet.code}.items():
                if _PLAIN_NAME.fullmatch(name):
                    (folder / name).write_bytes(code.encode(errors="replace"))
            beside = (path for path in sorted(folder.iterdir()) if path.name != _SCRIPT)
            return Script(folder / _SCRIPT, False, files=tuple((p.name, p) for p in beside))
    return None


def _imports(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module or "."


def _named_blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each fenced block that its first comment, or the line before it, calls a Python file."""
    lead = ""
    for _, part, fenced in Document(text).parts():
        if not fenced:
            lead = part[-400:].rstrip().rpartition("\n")[2]
            continue
        first = part.lstrip().partition("\n")[0]
        names = _FILE_NAME.findall(lead) + (_FILE_NAME.findall(first) if first[:1] == "#" else [])
        if names:
            yield names[-1], part.strip("\n") + "\n"
