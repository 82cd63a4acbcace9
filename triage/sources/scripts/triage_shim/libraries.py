"""Notes the libraries that a script loads, and the one that TVM has built for it."""

import contextlib
import os
import shutil
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from .journal import Journal, Watcher, watch


class Libraries:
    """Notes each native library that a script loads or has TVM build."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._built: Any = None

    def audit_hook(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Notes extension modules and ctypes libraries; for `sys.addaudithook`."""
        # Only the import of an extension module comes with a file name.
        if event in ("import", "ctypes.dlopen") and (path := arguments[event == "import"]):
            with contextlib.suppress(OSError, TypeError):
                self._note(path)

    def watch_loading(self, module: ModuleType) -> None:
        """Notes the libraries that TVM's `load_module` opens."""

        def loading(path: str, *_: object, **__: object) -> Watcher:
            self._note(path)
            yield

        watch(module, "load_module", loading)

    def watch_building(self, module: ModuleType) -> None:
        """Remembers the module that TVM's `build` made last."""

        def building(*_: object, **__: object) -> Watcher:
            self._built = (yield).result or self._built

        watch(module, "build", building)

    def export_what_was_built(self) -> None:
        """Saves the module that TVM built last as a library, since an audit reads files."""
        if self._built is not None:
            with contextlib.suppress(Exception):
                path = str(self._journal.new_path("built.so"))
                self._built.export_library(path)
                self._journal.note("built", program=path)

    def _note(self, name: str) -> None:
        path = Path(os.fsdecode(name)).absolute()
        if path.is_file() and "lib-dynload" not in path.parts:
            if path.is_relative_to(os.environ["TMPDIR"]):  # It may be gone at the end.
                path = Path(shutil.copy(path, self._journal.new_path(path.name)))
            is_installed = any(path.is_relative_to(p) for p in sys.path if "-packages" in p)
            self._journal.note("installed" if is_installed else "library", program=str(path))
