"""The log of a script's steps, and the watchers that write it around the functions that it calls.

The log has one JSON object a line. A step has one when it begins, and one with `ok` if it ends.
Each is written at once: the next thing that the script does may be to crash.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import json
import os
import shutil
import sys
from collections.abc import Callable, Generator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

EVENTS = "events.jsonl"
folder = Path()
"""Where the log and the files that its steps used are kept. `observe` sets it."""
_numbers = itertools.count()


def new_path(name: str) -> Path:
    """A path with this file name in a new subfolder of the journal."""
    (parent := folder / _new_id()).mkdir()
    return parent / name


def keep(name: str, content: bytes) -> str:
    """Saves `content` in the journal's folder, and returns its path."""
    (path := new_path(name)).write_bytes(content)
    return str(path)


def copy(path: Path) -> str:
    """The path of a copy, since a temporary file is gone by the time that the script has ended."""
    return str(shutil.copy(path, new_path(path.name)))


def note(kind: str, **details: object) -> str:
    """Records the start of a step, and returns its id."""
    add(step := _new_id(), kind=kind, **details)
    return step


def add(step: str, **details: object) -> None:
    """Records more details of a step."""
    with (folder / EVENTS).open("a") as file:
        file.write(json.dumps({"id": step, **details}) + "\n")


def _new_id() -> str:
    return f"{os.getpid()}-{next(_numbers)}"


class CallResult(NamedTuple):
    """How a watched call ended: with a result, or with an exception."""

    result: Any = None
    raised: bool = False


Watcher = Generator[None, CallResult, None]
Watch = Callable[..., Watcher]
_watched: dict[str, list[tuple[str, Watch]]] = {}


def watches(module: str, name: str) -> Callable[[Watch], Watch]:
    """Marks a generator to be run around each call of `name`, such as `Class.method`, in `module`.

    It gets the call's arguments, and its one `yield` tells how the call ended. Nothing that
    goes wrong in it reaches the script.
    """

    def register(watcher: Watch) -> Watch:
        _watched.setdefault(module, []).append((name, watcher))
        return watcher

    return register


def start_watching() -> None:
    """Puts each watcher in place, as soon as its module has been imported."""
    for name in _watched.keys() & sys.modules.keys():
        _watch_module(name, sys.modules[name])
    sys.meta_path.insert(0, _Finder())


def _watch_module(name: str, module: ModuleType) -> None:
    for path, watcher in _watched[name]:
        owner, _, attribute = path.rpartition(".")
        _watch(getattr(module, owner, None) if owner else module, attribute, watcher)


def _watch(owner: Any, name: str, watcher: Watch) -> None:
    if (original := getattr(owner, name, None)) is None:
        return

    @functools.wraps(original)
    def watched(*arguments: Any, **keywords: Any) -> Any:
        steps: Any = None
        with contextlib.suppress(Exception):
            steps = watcher(*arguments, **keywords)
            next(steps)
        ending = CallResult(raised=True)
        try:
            ending = CallResult(original(*arguments, **keywords))
            return ending.result
        finally:
            with contextlib.suppress(Exception):
                steps.send(ending)

    is_static = isinstance(vars(owner).get(name), staticmethod)
    setattr(owner, name, staticmethod(watched) if is_static else watched)


class _Finder:
    def find_spec(self, name: str, path: Any, target: ModuleType | None = None) -> Any:
        if name not in _watched:
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)

        def loading(module: ModuleType) -> Watcher:
            if not (yield).raised:
                _watch_module(name, module)

        _watch(spec and spec.loader, "exec_module", loading)
        return spec
