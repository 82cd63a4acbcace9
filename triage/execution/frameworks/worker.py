"""Our end of a framework's worker process. One serves all threads, until we exit."""

import atexit
import logging
import sys
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from triage.execution.frameworks.table import FrameworkKind
from triage.execution.frameworks.triage_worker import messages
from triage.execution.runner import Runner
from triage.system import process
from triage.system.errors import CancelledError, TriageError

_log = logging.getLogger(__name__)
# Collecting garbage less often takes a tenth off the time in which PyTorch imports a model.
_ENTER = (
    "import gc, sys; gc.set_threshold(100_000); "
    "sys.path[:] = [{folder!r}, *filter(None, sys.path)]; "
    "from triage_worker.server import main; del sys.path[0]; main({actions!r})"
)
_MOST_SECONDS = 600
_LONGEST_COMPLAINT = 300


class RefusedError(Exception):
    """The framework rejected a program, crashed on it, or did not finish. It is never IREE's."""


class NotInstalledError(TriageError):
    """The interpreter lacks a framework."""


@dataclass(frozen=True)
class Worker:
    """A framework in the runner's interpreter. A process that dies is replaced when next needed."""

    kind: FrameworkKind
    runner: Runner

    @property
    def python(self) -> Path:
        """The interpreter that `--python` names, else our own."""
        return self.runner.python or Path(sys.executable)

    def start(self) -> "_Server":
        """The framework's process. Starting it early lets it load while we do something else."""
        key = self.kind.name, self.python
        with _starting:
            if key not in _servers or _servers[key].stop.is_set():
                _servers[key] = _Server(self.kind.actions, self.python)
            return _servers[key]

    def description(self) -> str:
        """The framework with its version. It raises `NotInstalledError` if there is none."""
        server = self.start()
        try:
            return f"{self.kind.title} {self._receive(server, server.folder / 'version')}"
        except EOFError:
            raise self.not_installed(server.why_silent()) from None

    def not_installed(self, why: str) -> NotInstalledError:
        command = self.kind.install_command(self.python)
        return NotInstalledError(
            f"{self.python} cannot load {self.kind.title}: {why.rstrip('. ')}.",
            f"Run `{command}`, or give --python an interpreter that has it.",
        )

    def is_installed(self) -> bool:
        try:
            return bool(self.description())
        except NotInstalledError:
            return False

    def ask(self, action: str, *arguments: object) -> Any:
        """Calls a function of the framework's actions. Arrays may go in and come out."""
        with process.scratch() as folder:
            messages.write(folder / "request", [action, *arguments])
            with _turns.setdefault(self.kind.name, threading.Lock()):
                self.description()
                complaint = self._complaint(self.start(), folder)
            _log.debug("%s, %s: %s", self.kind.title, action, complaint or "done")
            if complaint:
                said = " ".join(complaint.split())[:_LONGEST_COMPLAINT]
                raise RefusedError(f"{self.kind.title}: {said}")
            return messages.read(folder / "result")

    def _complaint(self, server: "_Server", folder: Path) -> Any:
        """Has the request in `folder` carried out, and gives what went wrong, if anything."""
        messages.write(server.folder / "next", str(folder))
        try:
            return self._receive(server, folder / "complaint")
        except EOFError:
            return server.why_silent()
        finally:
            if not (folder / "complaint").exists():  # It is dead, or still busy with this request.
                server.stop.set()

    def _receive(self, server: "_Server", path: Path) -> Any:
        give_up = time.monotonic() + _MOST_SECONDS

        def is_gone() -> bool:
            process.raise_if_stopped(f"{self.kind.title} was still running", self.runner.deadline)
            return server.ending.done() or time.monotonic() > give_up

        return messages.receive(path, is_gone)


class _Server:
    """One process, from its start to its end. Setting `stop` ends it."""

    def __init__(self, actions: str, python: Path) -> None:
        self.folder = process.lasting_scratch()
        self.stop, self.ending = threading.Event(), Future[process.Finished]()
        atexit.register(self.stop.set)  # Or the janitor's kill would be taken for a fault.
        code = _ENTER.format(folder=str(Path(__file__).parent), actions=actions)
        threading.Thread(target=self._run, args=(python, "-c", code), daemon=True).start()

    def why_silent(self) -> str:
        """Why there is no answer. If the process could not be started, that error is raised."""
        if not self.ending.done():
            return "it gave no answer"
        done = self.ending.result()
        last = "".join(done.stderr.strip().splitlines()[-1:])
        is_exception = done.status == 1 and last
        return last if is_exception else f"its process ended with status {done.status}. {last}"

    def _run(self, *argv: str | Path) -> None:
        try:
            self.ending.set_result(process.run(argv, cwd=self.folder, cancel=self.stop))
        except (CancelledError, TriageError, OSError) as error:
            self.ending.set_exception(error)


_servers: dict[tuple[str, Path], _Server] = {}
_turns: dict[str, threading.Lock] = {}
_starting = threading.Lock()
