"""Our end of the fork server, which saves each candidate the seconds that its imports take."""

import contextlib
import json
import sys
import threading
import time
import weakref
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from triage.execution.runner import Runner
from triage.sources.scripts.running import SHIM, Start, fresh, through
from triage.sources.scripts.triage_shim.server import ADDRESS
from triage.system import process
from triage.system.errors import CancelledError, TriageError
from triage.system.process import Finished, Limits


class ForkServer:
    """A process that has done a script's imports. It runs for as long as this object is in use."""

    def __init__(self, runner: Runner, imports: Sequence[str]) -> None:
        self._folder = process.lasting_scratch()
        stop = threading.Event()
        start = fresh(replace(runner, limits=Limits(), cancel=stop), through("server"))
        arguments = (start, list(imports), self._folder)
        self._serving = threading.Thread(target=_serve, args=arguments, daemon=True)
        self._serving.start()
        weakref.finalize(self, stop.set)

    def is_ready(self, within: float = 0) -> bool:
        deadline = time.monotonic() + within
        while self._serving.is_alive():
            if (is_listening := (self._folder / ADDRESS).exists()) or time.monotonic() > deadline:
                return is_listening
            self._serving.join(0.02)
        return False

    def forked(self, runner: Runner, since: float) -> Start:
        """Starts scripts as forks. They may not change a file from before `since`."""

        def start(argv: list[str], cwd: Path, temporary: Path) -> Finished:
            request = {
                "arguments": [str(since), *argv],
                "cwd": str(cwd),
                "temporary": str(temporary),
                "memory": runner.limits.memory or process.default_memory(),
            }
            client = [sys.executable, "-I", "-S", str(SHIM / "client.py"), ADDRESS]
            return runner.start([*client, json.dumps(request)], cwd=self._folder)

        return start


def _serve(start: Start, imports: list[str], folder: Path) -> None:
    with contextlib.suppress(CancelledError, TriageError):  # Candidates then start afresh.
        start(imports, folder, folder)
