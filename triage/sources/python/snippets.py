"""Finds the Python scripts in a report, fenced or not, and saves the one to run."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from triage.core.case import Script
from triage.sources.scripts.workspace import imports_in, parse
from triage.sources.text.document import Document
from triage.system import process


@dataclass(frozen=True)
class Snippet:
    """A Python script in a report: where it stands, its code and its syntax tree."""

    start: int
    end: int
    code: str
    tree: ast.Module


_FIRST_LINE = re.compile(
    r"^[ \t]*+(?:>>> )?(?:import [\w.]++(?:$|,| as | +#)|from [\w.]++ import [\w(*]"
    r"|(?:\w++ = )?[\w.]*compile_(?:str|file)\(|\w++ = [rfb]?(?:\"\"\"|'''))",
    re.MULTILINE,
)
_TRACEBACK_LINE = re.compile(r'File "[^\n]*\n\Z')
_NOTEBOOK_LINE = re.compile(r"^(?:!|%%?)[a-z][\w./-]*(?: (?!=)[^\n]*)?$", re.MULTILINE)
_FILE_NAME = re.compile(r"(?<![\w.-])([A-Za-z_]\w{0,80}\.py)\b")
_PLAIN_NAME = re.compile(r"\w[\w.-]{0,100}")
_SCRIPT = "script.py"
_LONGEST_SCRIPT = 1 << 20
_MOST_ATTEMPTS = 30


def find_snippets(document: Document) -> Iterator[Snippet]:
    """Yields each stretch of the report that parses as a Python script."""
    attempts = 0
    for offset, text, fenced in document.parts():
        position = 0
        while attempts < _MOST_ATTEMPTS and (found := _FIRST_LINE.search(text, position)):
            start, position = found.span()
            if _TRACEBACK_LINE.search(text[max(0, start - 400) : start]):
                continue
            attempts += 1
            whole = _snippet(text, 0, offset) if fenced and start else None
            snippet = whole if whole and whole.end > offset + start else None
            if snippet := snippet or _snippet(text, start, offset):
                position = max(position, snippet.end - offset)
                yield snippet


def _snippet(text: str, start: int, offset: int) -> Snippet | None:
    """The longest run of lines from `start` that is a program and not prose."""
    raw = text[start : start + _LONGEST_SCRIPT].split("\n")
    lines = _as_code(raw)
    for _ in range(_MOST_ATTEMPTS):
        try:
            tree = parse("\n".join(lines))
        except SyntaxError as error:
            del lines[min(error.lineno or 1, len(lines)) - 1 :]
            continue
        except (ValueError, RecursionError, MemoryError):
            return None
        prose = next((i for i, node in enumerate(tree.body) if _is_prose(node)), len(tree.body))
        del tree.body[prose:]
        if not tree.body:
            return None
        count = tree.body[-1].end_lineno or 1
        code = "\n".join(lines[:count]).strip("\n") + "\n"
        return Snippet(offset + start, offset + start + len("\n".join(raw[:count])), code, tree)
    return None


def _as_code(lines: list[str]) -> list[str]:
    """Without indentation, prompts or notebook commands, and with as many lines."""
    first = next((line for line in lines if line.strip()), "")
    margin = first[: len(first) - len(first.lstrip())]
    lines = [line.removeprefix(margin) for line in lines]
    if first.lstrip().startswith(">>>"):
        return [line[4:] if line.startswith((">>>", "...")) else "" for line in lines]
    return _NOTEBOOK_LINE.sub("", "\n".join(lines)).split("\n")


def _is_prose(node: ast.stmt) -> bool:
    """Some words happen to parse: `Thanks`, `cc @someone`, `Output: wrong`."""
    if isinstance(node, ast.Expr):
        return not isinstance(node.value, ast.Call | ast.Constant | ast.Attribute | ast.Subscript)
    return isinstance(node, ast.AnnAssign) and node.value is None


def script_among(
    snippets: Sequence[Snippet], document: Document, programs: Mapping[str, str]
) -> Script | None:
    """Saves the first snippet that imports something, calls something, and is not itself imported.

    The modules that the report gives, and its `programs`, are saved beside it by their names.
    """
    imported = {name for snippet in snippets for name, _ in imports_in(snippet.code)}
    modules = {name: code for name, code in _named_blocks(document) if name[:-3] in imported}
    for snippet in snippets:
        has_call = any(isinstance(node, ast.Call) for node in ast.walk(snippet.tree))
        is_module = any(snippet.code.strip() in code for code in modules.values())
        if has_call and any(imports_in(snippet.code)) and not is_module:
            folder = process.lasting_scratch()
            for name, code in {**programs, **modules, _SCRIPT: snippet.code}.items():
                if _PLAIN_NAME.fullmatch(name):
                    (folder / name).write_bytes(code.encode(errors="replace"))
            beside = (path for path in sorted(folder.iterdir()) if path.name != _SCRIPT)
            return Script(folder / _SCRIPT, False, files=tuple((p.name, p) for p in beside))
    return None


def _named_blocks(document: Document) -> Iterator[tuple[str, str]]:
    """Each fenced block that its first comment, or the line before it, calls a Python file."""
    lead = ""
    for _, part, fenced in document.parts():
        if not fenced:
            lead = part[-400:].rstrip().rpartition("\n")[2]
            continue
        first = part.lstrip().partition("\n")[0]
        names = _FILE_NAME.findall(lead) + (_FILE_NAME.findall(first) if first[:1] == "#" else [])
        if names:
            yield names[-1], part.strip("\n") + "\n"
