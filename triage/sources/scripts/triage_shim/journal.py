"""Notes what a script does, at once: the next thing that it does may be to crash."""

from __future__ import annotations

import contextlib
import functools
import importlib.machinery
import itertools
import json
import os
import sys
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

EVENTS = "events.jsonl"


class CallResult(NamedTuple):
    """How a watched call ended: with a result, or with an exception."""

    result: Any = None
    raised: bool = False


Hooks = Mapping[str, Callable[[ModuleType], None]]
Watcher = Generator[None, CallResult, None]


class Journal:
    """The log of a script's steps, in a folder with the files that they used.

    One JSON object a line. A step has one when it begins, and one with `ok` if it ends.
    """

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self._numbers = itertools.count()

    def new_path(self, name: str) -> Path:
        """A path with this file name in a new subfolder of the journal."""
        folder = self._folder / self._new_id()
        folder.mkdir()
        return folder / name

    def keep(self, name: str, content: bytes) -> str:
        """Saves `content` in the journal's folder, and returns its path."""
        path = self.new_path(name)
        path.write_bytes(content)
        return str(path)

    def note(self, kind: str, **details: object) -> str:
        """Records the start of a step, and returns its id."""
        step = self._new_id()
        self.add(step, kind=kind, **details)
        return step

    def add(self, step: str, **details: object) -> None:
        """Records more details of a step."""
        with (self._folder / EVENTS).open("a") as file:
            file.write(json.dumps({"id": step, **details}) + "\n")

    def _new_id(self) -> str:
        return f"{os.getpid()}-{next(self._numbers)}"


def watch(owner: Any, name: str, watcher: Callable[..., Watcher]) -> None:
    """Runs the generator `watcher` around each call of `owner.name`, if there is such a thing.

    It gets the call's arguments, and its one `yield` tells how the call ended. Nothing that
    goes wrong in it reaches the script.
    """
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


def after_import(hooks: Hooks) -> None:
    """Calls each hook on the module of its name, as soon as that has been imported."""
    for name in hooks.keys() & sys.modules.keys():
        hooks[name](sys.modules[name])
    sys.meta_path.insert(0, _Finder(hooks))


class _Finder:
    def __init__(self, hooks: Hooks) -> None:
        self._hooks = hooks

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self._hooks:
            return None
        others = (finder for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)

        def loading(module: ModuleType) -> Watcher:
            if not (yield).raised:
                self._hooks[name](module)

        if spec:
            watch(spec.loader, "exec_module", loading)
        return spec
