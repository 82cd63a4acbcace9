"""Notes the IR and the flags that reach IREE's compiler, as a tool or in this process.

Each use of the compiler's library is noted as the command that would do the same.
"""

from __future__ import annotations

import io
import os
import shutil
import sys
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from . import journal
from .journal import Watcher, watches

_TOOLS = ("iree-compile", "ireec", "iree-opt", "iree-run-module")
_MODES = {1: ["--compile-mode=hal-executable"], 2: ["--compile-mode=precompile"]}
_API, _PASSES = "iree.compiler.api.ctypes_dl", "iree.compiler.passmanager"

_children: WeakKeyDictionary[object, str] = WeakKeyDictionary()
_global_flags: list[str] = []
_session_flags: WeakKeyDictionary[object, list[str]] = WeakKeyDictionary()
# Of each source, and of each invocation that has not changed what it parsed.
_programs: WeakKeyDictionary[object, str] = WeakKeyDictionary()
# A manager prints the passes that a pipeline's name stands for, and not all have a flag.
_pipelines_as_written: dict[str, str] = {}


@watches("subprocess", "Popen.__init__")
def _starting(child: object, args: Any, *_: object, **settings: Any) -> Watcher:
    """Every release's `iree.compiler.tools` starts its tools this way, and so do many scripts."""
    argv = [os.fsdecode(word) for word in args]
    if Path(argv[0]).name in _TOOLS:
        cwd, home = Path(settings.get("cwd") or ".").absolute(), shutil.which(argv[0])
        named = (word for word in argv[1:] if word[:1] != "-" and (cwd / word).is_file())
        files = {word: journal.copy(cwd / word) for word in named}
        _children[child] = journal.note("tool", argv=argv, cwd=str(cwd), files=files, home=home)
    yield


@watches("subprocess", "Popen.communicate")
def _feeding(child: object, input: str | bytes | None = None, *_: object, **__: object) -> Watcher:
    if child in _children and input:
        content = input.encode() if isinstance(input, str) else input
        journal.add(_children[child], program=journal.keep("input.mlir", content))
    yield


@watches("subprocess", "Popen.wait")
def _waiting(child: Any, *_: object, **__: object) -> Watcher:
    yield
    if child in _children and child.returncode is not None:
        journal.add(_children.pop(child), ok=child.returncode == 0)


@watches(_PASSES, "PassManager.parse")
def _parsing_passes(pipeline: str, *_: object, **__: object) -> Watcher:
    _pipelines_as_written[str((yield).result)] = pipeline


@watches(_PASSES, "PassManager.run")
def _running_manager(manager: object, operation: Any) -> Watcher:
    argv = ["iree-opt", f"--pass-pipeline={_pipelines_as_written.get(str(manager), manager)}"]
    yield from _step(argv, _printed(operation), _PASSES)


@watches(_API, "_initializeGlobalCL")
def _setting_global_flags(*words: str) -> Watcher:
    _global_flags.extend(words[1:])
    yield


@watches(_API, "Session.set_flags")
def _setting_flags(session: object, *flags: str) -> Watcher:
    if not (yield).raised:
        _session_flags.setdefault(session, []).extend(flags)


@watches(_API, "Source.wrap_buffer")
def _wrapping(session: object, buffer: Any, **_: object) -> Watcher:
    content = bytes(buffer)
    is_text = not content.startswith(b"ML\xefR")
    path = journal.keep("input.mlir", content.rstrip(b"\0") if is_text else content)
    _programs[(yield).result] = path


@watches(_API, "Source.open_file")
def _opening(session: object, file_path: str) -> Watcher:
    copy = journal.copy(Path(file_path))
    _programs[(yield).result] = copy


@watches(_API, "Invocation.parse_source")
def _parsing(invocation: Any, source: object) -> Watcher:
    _programs[invocation] = _programs[source]
    yield from _step(["iree-opt"], _programs[source], _API)


@watches(_API, "Invocation.export_module")
def _exporting(invocation: object) -> Watcher:
    _programs.pop(invocation, None)
    yield


@watches(_API, "Invocation.execute")
def _executing(invocation: Any, pipeline: int = 0) -> Watcher:
    flags = [*_global_flags, *_session_flags.get(invocation._session, ())]
    argv = ["iree-compile", *flags, *_MODES.get(pipeline, ())]
    yield from _step(argv, _program_of(invocation), _API)


@watches(_API, "Invocation.execute_text_pass_pipeline")
def _running_passes(invocation: Any, text_pipeline_spec: str) -> Watcher:
    is_anchored = text_pipeline_spec.startswith("builtin.module(")
    passes = text_pipeline_spec if is_anchored else f"builtin.module({text_pipeline_spec})"
    argv = ["iree-opt", *_global_flags, f"--pass-pipeline={passes}"]
    yield from _step(argv, _program_of(invocation), _API)


def _program_of(invocation: Any) -> str:
    if untouched := _programs.pop(invocation, None):
        return untouched
    if invocation._retained_module_op is not None:
        return _printed(invocation._retained_module_op)
    output = sys.modules[_API].Output.open_membuffer()
    invocation.output_ir(output)
    return journal.keep("input.mlir", bytes(output.map_memory()))


def _printed(operation: Any) -> str:
    printed = io.BytesIO()
    operation.print(file=printed, binary=True)
    return journal.keep("input.mlir", printed.getvalue())


def _step(argv: list[str], program: str, module: str) -> Watcher:
    home = sys.modules[module].__file__
    step = journal.note("api", argv=argv, cwd=str(Path.cwd()), program=program, home=home)
    ending = yield
    journal.add(step, ok=not ending.raised and ending.result is not False)
