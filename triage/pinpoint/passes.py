"""The pass that fails, and the IR just before it, from MLIR's local reproducer."""

import re
from dataclasses import dataclass
from pathlib import Path

from reducers.mlir.weights import read_without_weights
from triage import process
from triage.case import Command
from triage.execution import dispatch_in
from triage.runner import SINGLE_THREADED, Runner
from triage.toolchain import forms

_REPRODUCER = "reproducer.mlir"
_PIPELINE = re.compile(r'mlir_reproducer: \{\s+pipeline: "(.*)"')
_INNERMOST = re.compile(r"(?:[\w.]+\()*\s*([\w.-]+)")
_FAILED_ON = re.compile(r"Pipeline failed while executing .* operation: (@\S+)")
_ESCAPE = re.compile(r"\\([0-9A-Fa-f]{2}|\\)")


@dataclass(frozen=True)
class FailingPass:
    """`pipeline` runs it alone, on the IR in `before`."""

    name: str
    pipeline: str
    before: Path
    symbol: str | None
    """That of the op which the pass ran on."""

    @property
    def dispatch(self) -> str | None:
        return dispatch_in(self.symbol or "")


def failing_pass(
    runner: Runner, program: Path, command: Command, *printing: str
) -> FailingPass | None:
    """None if no pass fails, or the reproducer itself does. `printing` is for `before`."""
    folder = process.lasting_scratch()
    command = command.setting(
        f"--mlir-pass-pipeline-crash-reproducer={_REPRODUCER}",
        "--mlir-pass-pipeline-local-reproducer",
        SINGLE_THREADED,
        *forms.known(runner.toolchain, command.tool, *printing),
    )
    outcome = runner.compile(program, command, folder)
    before = folder / _REPRODUCER
    if not outcome.failure or not before.exists() or not (pipeline := stored_pipeline(before)):
        return None
    name, failed_on = _INNERMOST.match(pipeline), _FAILED_ON.search(outcome.log)
    symbol = failed_on[1].strip('@":') if failed_on else None
    return FailingPass(name[1], pipeline, before, symbol) if name else None


def stored_pipeline(reproducer: Path) -> str | None:
    found = _PIPELINE.search(read_without_weights(reproducer))
    if not found:
        return None
    return _ESCAPE.sub(lambda m: m[1] if m[1] == "\\" else chr(int(m[1], 16)), found[1])


def with_pipeline(text: str, pipeline: str) -> str:
    """`text` as a file that `iree-opt --run-reproducer` runs `pipeline` on."""
    escaped = pipeline.replace("\\", "\\\\").replace('"', "\\22")
    settings = f'pipeline: "{escaped}",\n      disable_threading: true,\n      verify_each: true'
    entry = f"  external_resources: {{\n    mlir_reproducer: {{\n      {settings}\n    }}\n  }}"
    body, has_resources, _ = text.rpartition("\n#-}")
    return f"{body},\n{entry}\n#-}}\n" if has_resources else f"{text}\n{{-#\n{entry}\n#-}}\n"
