"""The pass that first makes an op."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from triage import process
from triage.case import Command
from triage.failure.model import Failure
from triage.runner import SINGLE_THREADED, Runner
from triage.toolchain import forms

_HEADER = re.compile(rb"// -----// IR Dump After .*?(?:\(([\w.-]+)\)|: ([\w.-]+))")
_QUOTED_OP = re.compile(r"'([a-z]\w*\.[\w.]+)'")
_POLL_SECONDS = 0.01


def op_named_by(failure: Failure) -> str | None:
    found = _QUOTED_OP.search(failure.message)
    return found[1] if found else None


def first_maker(runner: Runner, program: Path, command: Command, op: str) -> str | None:
    """The first pass after which the IR holds `op`. The compiler is stopped there."""
    command = command.setting(
        "--mlir-print-ir-after-all",
        "--mlir-print-ir-after-change",
        forms.GENERIC,
        SINGLE_THREADED,
        *forms.known(runner.toolchain, command.tool, *forms.WITHOUT_WEIGHTS),
    )
    wanted, current, found = f'"{op}"('.encode(), None, threading.Event()
    with process.scratch() as folder, ThreadPoolExecutor(1) as pool:
        dumps = folder / "dumps"
        dumps.touch()
        job = pool.submit(replace(runner, cancel=found).compile, program, command, folder, dumps)
        try:
            for line in _follow(dumps, job.done):
                if header := _HEADER.match(line):
                    current = (header[1] or header[2]).decode()
                elif current and wanted in line and b": note: " not in line:
                    return current
        finally:
            found.set()
    return None


def _follow(path: Path, is_complete: Callable[[], bool]) -> Iterator[bytes]:
    with path.open("rb") as file:
        line = b""
        while True:
            complete = is_complete()
            line += file.readline()
            if line.endswith(b"\n"):
                yield line
                line = b""
            elif complete:
                return
            else:
                time.sleep(_POLL_SECONDS)
