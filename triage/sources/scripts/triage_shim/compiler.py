"""Notes the IR and the flags that reach IREE's compiler, as a tool or in this process."""

from __future__ import annotations

import io
import os
import shutil
import weakref
from pathlib import Path
from types import ModuleType
from typing import Any

from .journal import Journal, Watcher, watch

_TOOLS = ("iree-compile", "ireec", "iree-opt", "iree-run-module")
_MODES = {1: ["--compile-mode=hal-executable"], 2: ["--compile-mode=precompile"]}


def watch_tools(journal: Journal, subprocess: ModuleType) -> None:
    """Notes each IREE tool that is started through `subprocess`, with its input.

    Every release's `iree.compiler.tools` starts its tools that way, and so do many scripts.
    """
    steps: weakref.WeakKeyDictionary[object, str] = weakref.WeakKeyDictionary()

    def starting(child: object, args: Any, *_: object, **settings: Any) -> Watcher:
        argv = [os.fsdecode(word) for word in args]
        if Path(argv[0]).name in _TOOLS:
            cwd = Path(settings.get("cwd") or ".").absolute()
            named = (word for word in argv[1:] if word[:1] != "-" and (cwd / word).is_file())
            # Copied, because a temporary file is gone by the time that the script has ended.
            files = {w: str(shutil.copy(cwd / w, journal.new_path(Path(w).name))) for w in named}
            home = shutil.which(argv[0])
            steps[child] = journal.note("tool", argv=argv, cwd=str(cwd), files=files, home=home)
        yield

    def feeding(
        child: object, input: str | bytes | None = None, *_: object, **__: object
    ) -> Watcher:
        if child in steps and input:
            content = input.encode() if isinstance(input, str) else input
            journal.add(steps[child], program=journal.keep("input.mlir", content))
        yield

    def waiting(child: Any, *_: object, **__: object) -> Watcher:
        yield
        if child in steps and child.returncode is not None:
            journal.add(steps.pop(child), ok=child.returncode == 0)

    watch(subprocess.Popen, "__init__", starting)
    watch(subprocess.Popen, "communicate", feeding)
    watch(subprocess.Popen, "wait", waiting)


class InProcess:
    """Notes each use of the compiler's library as the command that would do the same."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._global_flags: list[str] = []
        self._flags: weakref.WeakKeyDictionary[object, list[str]] = weakref.WeakKeyDictionary()
        # Of each source, and of each invocation that has not changed what it parsed.
        self._programs: weakref.WeakKeyDictionary[object, str] = weakref.WeakKeyDictionary()

    def watch_api(self, api: ModuleType) -> None:
        """Notes the calls of `iree.compiler.api`."""
        self._api = api
        watch(api, "_initializeGlobalCL", self._setting_global_flags)
        watch(api.Session, "set_flags", self._setting_flags)
        watch(api.Source, "wrap_buffer", self._wrapping)
        watch(api.Source, "open_file", self._opening)
        watch(api.Invocation, "parse_source", self._parsing)
        watch(api.Invocation, "export_module", self._exporting)
        watch(api.Invocation, "execute", self._executing)
        watch(api.Invocation, "execute_text_pass_pipeline", self._running_passes)

    def watch_pass_manager(self, bindings: ModuleType) -> None:
        """Notes the pipelines that `iree.compiler.passmanager` runs."""
        # A manager prints the passes that a pipeline's name stands for, and not all have a flag.
        as_written: dict[str, str] = {}

        def parsing(pipeline: str, *_: object, **__: object) -> Watcher:
            as_written[str((yield).result)] = pipeline

        def running(manager: object, operation: Any) -> Watcher:
            argv = ["iree-opt", f"--pass-pipeline={as_written.get(str(manager), manager)}"]
            yield from self._step(argv, self._printed(operation), bindings)

        watch(bindings.PassManager, "parse", parsing)
        watch(bindings.PassManager, "run", running)

    def _setting_global_flags(self, *words: str) -> Watcher:
        self._global_flags += words[1:]
        yield

    def _setting_flags(self, session: object, *flags: str) -> Watcher:
        if not (yield).raised:
            self._flags.setdefault(session, []).extend(flags)

    def _wrapping(self, session: object, buffer: Any, **_: object) -> Watcher:
        content = bytes(buffer)
        is_text = not content.startswith(b"ML\xefR")
        path = self._journal.keep("input.mlir", content.rstrip(b"\0") if is_text else content)
        self._programs[(yield).result] = path

    def _opening(self, session: object, file_path: str) -> Watcher:
        copy = shutil.copy(file_path, self._journal.new_path(Path(file_path).name))
        self._programs[(yield).result] = str(copy)

    def _parsing(self, invocation: Any, source: object) -> Watcher:
        program = self._programs[invocation] = self._programs[source]
        yield from self._step(["iree-opt"], program, self._api)

    def _exporting(self, invocation: object) -> Watcher:
        self._programs.pop(invocation, None)
        yield

    def _executing(self, invocation: Any, pipeline: int = 0) -> Watcher:
        flags = [*self._global_flags, *self._flags.get(invocation._session, ())]
        argv = ["iree-compile", *flags, *_MODES.get(pipeline, ())]
        yield from self._step(argv, self._program_of(invocation), self._api)

    def _running_passes(self, invocation: Any, text_pipeline_spec: str) -> Watcher:
        is_anchored = text_pipeline_spec.startswith("builtin.module(")
        passes = text_pipeline_spec if is_anchored else f"builtin.module({text_pipeline_spec})"
        argv = ["iree-opt", *self._global_flags, f"--pass-pipeline={passes}"]
        yield from self._step(argv, self._program_of(invocation), self._api)

    def _program_of(self, invocation: Any) -> str:
        if untouched := self._programs.pop(invocation, None):
            return untouched
        if invocation._retained_module_op is not None:
            return self._printed(invocation._retained_module_op)
        output = self._api.Output.open_membuffer()
        invocation.output_ir(output)
        return self._journal.keep("input.mlir", bytes(output.map_memory()))

    def _printed(self, operation: Any) -> str:
        printed = io.BytesIO()
        operation.print(file=printed, binary=True)
        return self._journal.keep("input.mlir", printed.getvalue())

    def _step(self, argv: list[str], program: str, module: ModuleType) -> Watcher:
        cwd, home = str(Path.cwd()), module.__file__
        step = self._journal.note("api", argv=argv, cwd=cwd, program=program, home=home)
        ending = yield
        self._journal.add(step, ok=not ending.raised and ending.result is not False)
