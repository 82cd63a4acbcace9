"""Runs a script with every watcher in place, and notes the libraries that it loads or builds."""

import contextlib
import os
import re
import sys
from pathlib import Path
from typing import Any

from . import compiler, guard, journal, launch, runtime  # noqa: F401 (they add their watchers)
from .journal import Watcher, watches

_built: list[Any] = []
"""The module that TVM built last."""


def main(folder: str, *argv: str) -> None:
    """Runs the script in `argv`, and writes the journal of what it does to `folder`."""
    journal.folder = Path(folder)
    journal.start_watching()
    sys.addaudithook(_audit_hook)
    guard.protect_linked_files()
    if error := launch.run(list(argv)):
        if _built and re.search("Cannot find|has no function", str(error)):
            with contextlib.suppress(Exception):  # It is saved because an audit reads files.
                _built[0].export_library(path := str(journal.new_path("built.so")))
                journal.note("built", program=path)
        sys.exit(1)


def _audit_hook(event: str, arguments: tuple[Any, ...]) -> None:
    # Only the import of an extension module comes with a file name.
    if event in ("import", "ctypes.dlopen") and (path := arguments[event == "import"]):
        with contextlib.suppress(OSError, TypeError):
            _note_library(path)


@watches("tvm.runtime.module", "load_module")
@watches("tvm_ffi.module", "load_module")
def _loading(path: str, *_: object, **__: object) -> Watcher:
    _note_library(path)
    yield


@watches("tvm.relax.vm_build", "build")
@watches("tvm.driver.build_module", "build")
@watches("tvm.tir.build", "build")
@watches("tvm.tirx.build", "build")
def _building(*_: object, **__: object) -> Watcher:
    if module := (yield).result:
        _built[:] = [module]


def _note_library(name: str) -> None:
    path = Path(os.fsdecode(name)).absolute()
    if path.is_file() and "lib-dynload" not in path.parts:
        path = Path(journal.copy(path)) if path.is_relative_to(os.environ["TMPDIR"]) else path
        is_installed = any(path.is_relative_to(p) for p in sys.path if "-packages" in p)
        journal.note("installed" if is_installed else "library", program=str(path))
