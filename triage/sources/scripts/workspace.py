"""The files that a script may use, and the copy of its folder that it runs in."""

import ast
import contextlib
import io
import os
import re
import shutil
import tokenize
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from triage.core.case import Case

_MOST_FILES = 2000
_MOST_COPIED_BYTES = 128 << 20
_NOT_THE_SCRIPTS = ("pyvenv.cfg", "conda-meta", "CMakeCache.txt")
"""What marks an environment or a build, which only a mention brings along."""


def text_of(script: Path) -> str:
    """The script's text, decoded as Python would; empty if it would not."""
    data = script.read_bytes()
    try:
        text = data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0])
    except (SyntaxError, UnicodeDecodeError):
        return ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def mentioned(names: Iterable[str], text: str) -> list[str]:
    """The files that the script `text` imports, or spells the start of the path of."""
    modules, paths = {package for package, _ in imports_in(text)}, _paths_in(text)
    return [name for name in names if name.partition("/")[0] in paths or _stem(name) in modules]


def _paths_in(text: str) -> set[str]:
    """The first part of whatever in its strings could be a relative path."""
    values = (node.value for node in _nodes(text) if isinstance(node, ast.Constant))
    strings = [value for value in values if isinstance(value, str)]
    words = (word for each in strings for word in [each, *re.split(r"[\s=@]", each)])
    return {word.removeprefix("./").partition("/")[0] for word in words}


def parse(code: str) -> ast.Module:
    """Parses a stranger's code without printing Python's warnings about it."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code)


def _nodes(text: str) -> list[ast.AST]:
    try:
        return list(ast.walk(parse(text)))
    except (SyntaxError, ValueError, RecursionError):
        return []


def sources_of(case: Case) -> list[Path]:
    """The script, and the modules beside it that it imports."""
    return [case.program, *(path for path in files_named(case) if path.suffix == ".py")]


def files_named(case: Case) -> list[Path]:
    """The files that the script itself names, if `case` is one."""
    files = dict(case.files)
    return [files[name] for name in mentioned(files, text_of(case.program))] if files else []


def _stem(name: str) -> str:
    return name.partition("/")[0].partition(".")[0] or name


def files_around(script: Path, start: Path) -> tuple[tuple[str, Path], ...]:
    """What lies beside `script`, and what it names in `start`, where its user would run it."""
    text, home = text_of(script), script.resolve().parent
    beside = _entries(home)
    named = set(mentioned((each.name for each in beside), text))
    paths = _paths_in(text)
    groups = [
        *((start, [each]) for each in _entries(start) if each.name in paths),
        *((home, [each]) for each in beside if each.name in named),
        (home, [each for each in beside if each.name not in named and _is_plain(each)]),
    ]
    files: dict[str, Path] = {}
    for folder, entries in groups:
        for path in islice(_walk(entries), _MOST_FILES):
            files.setdefault(str(path.relative_to(folder)), path)
    files.pop(script.name, None)
    return tuple(files.items())


def _entries(folder: Path) -> list[Path]:
    """Without case folders: the one that is being written may well be among them."""
    with contextlib.suppress(OSError):
        readable = (each for each in folder.iterdir() if os.access(each, os.R_OK))
        return sorted(each for each in readable if not os.access(each / "case.toml", os.F_OK))
    return []


def _is_plain(path: Path) -> bool:
    is_foreign = any(os.access(path / marker, os.F_OK) for marker in _NOT_THE_SCRIPTS)
    return not (is_foreign or path.name.startswith((".", "__pycache__", "iree-triage-")))


def _walk(entries: Iterable[Path]) -> Iterator[Path]:
    """The nearest files first."""
    pending = deque(entries)
    for _ in range(2 * _MOST_FILES):
        if not pending:
            return
        if (path := pending.popleft()).is_file():
            yield path
        else:
            pending += filter(_is_plain, _entries(path))


def lay_out(case: Case, folder: Path) -> None:
    """Copies the script and its files into `folder`. Those that there is no room for are links."""
    room = _MOST_COPIED_BYTES
    for name, source in [*case.files, (case.program.name, case.program)]:
        with contextlib.suppress(FileNotFoundError, FileExistsError, NotADirectoryError):
            (target := folder / name).parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            if (size := source.stat().st_size) > room and source != case.program:
                target.symlink_to(source)
            else:
                shutil.copy(source, target)
                room -= size


def imports_of(case: Case) -> list[tuple[str, str]]:
    """What the script and its own modules import from elsewhere: package and statement."""
    modules = {name: path for name, path in case.files if name.endswith(".py")}
    found, pending = [], [case.program]
    own = {_stem(name) for name, _ in case.files if name.endswith((".py", ".so"))}
    while pending:
        for package, statement in imports_in(text_of(pending.pop())):
            if package not in own:
                found.append((package, statement))
            pending += [modules.pop(name) for name in list(modules) if _stem(name) == package]
    return list(dict.fromkeys(found))


def imports_in(text: str) -> Iterator[tuple[str, str]]:
    """Each import in the script: its top-level package, and a statement that does it."""
    for node in _nodes(text):
        if isinstance(node, ast.Import):
            yield from ((a.name.partition(".")[0], f"import {a.name}") for a in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            package = node.module.partition(".")[0]
            yield from ((package, f"from {node.module} import {a.name}") for a in node.names)
