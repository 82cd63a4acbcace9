"""Keeps the modules of small programs, since a reference is asked about the same one many times."""

import hashlib
from pathlib import Path

from triage import process
from triage.model.command import Command
from triage.model.outcome import Outcome, Passed
from triage.runner import MODULE, Runner
from triage.toolchain import forms

_LARGEST_PROGRAM = 16 << 10
_LARGEST_MODULE = 1 << 20

_modules: dict[tuple[object, ...], Path] = {}


def compile_once(runner: Runner, program: Path, command: Command, folder: Path) -> Outcome:
    """As `Runner.compile`, for a build that is not under test. A failure is never kept."""
    if program.stat().st_size > _LARGEST_PROGRAM:
        return runner.compile(program, command, folder)
    key = (runner.toolchain, command, hashlib.sha256(program.read_bytes()).digest())
    if kept := _modules.get(key):
        (folder / MODULE).write_bytes(kept.read_bytes())
        return Passed()
    if not command.has(forms.SINGLE_THREADED):  # Threads only slow a small compile down.
        command = command.setting(*runner.toolchain.known(command.tool, forms.SINGLE_THREADED))
    outcome, module = runner.compile(program, command, folder), folder / MODULE
    if not outcome.failure and module.exists() and module.stat().st_size <= _LARGEST_MODULE:
        (kept := process.lasting_scratch() / MODULE).write_bytes(module.read_bytes())
        _modules[key] = kept
    return outcome
