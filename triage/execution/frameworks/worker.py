"""Our end of a framework's worker process. One serves all threads, until we exit."""

import atexit
import contextlib
import json
import logging
import secrets
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

from triage.execution.frameworks.table import FrameworkKind
from triage.execution.frameworks.triage_worker import messages
from triage.execution.frameworks.triage_worker.server import ADDRESS, KEY
from triage.execution.runner import Runner
from triage.system import process
from triage.system.errors import CancelledError, OutOfTimeError, TriageError
from triage.system.process import Finished

_log = logging.getLogger(__name__)
# Collecting garbage less often takes a tenth off the time in which PyTorch imports a model.
_ENTER = (
    "import gc, sys; gc.set_threshold(100_000); "
    "sys.path[:] = [{folder!r}, *filter(None, sys.path)]; "
    "from triage_worker.server import main; del sys.path[0]; main({actions!r})"
)
_POLL_SECONDS = 0.01
_MOST_SECONDS = 600
_LONGEST_COMPLAINT = 300


class RefusedError(Exception):
    """The framework rejected a program, crashed on it, or did not finish. It is never IREE's."""


class NotInstalledError(TriageError):
    """The interpreter lacks a framework."""


def interpreter(runner: Runner) -> Path:
    """The one that `--python` names, else our own."""
    return runner.python or Path(sys.executable)


@dataclass(frozen=True)
class Worker:
    """A framework in the runner's interpreter. A process that dies is replaced when next needed."""

    kind: FrameworkKind
    runner: Runner

    def warm_up(self) -> None:
        """Lets the framework load while we do something else."""
        _server(self.kind, interpreter(self.runner))

    def description(self) -> str:
        """The framework with its version. It raises `NotInstalledError` if there is none."""
        with _turn(self.kind):
            version = _server(self.kind, interpreter(self.runner)).version(self.runner.deadline)
        return f"{self.kind.title} {version}"

    def is_installed(self) -> bool:
        try:
            return bool(self.description())
        except NotInstalledError:
            return False

    def ask(self, action: str, *arguments: object) -> Any:
        """Calls a function of the framework's actions. Arrays may go in and come out."""
        with process.scratch() as folder:
            messages.write(request := folder / "request", [action, *arguments])
            with _turn(self.kind):
                server = _server(self.kind, interpreter(self.runner))
                error = server.answer(request, self.runner.deadline)
            _log.debug("%s, %s: %s", self.kind.title, action, error or "done")
            if error:
                said = " ".join(error.split())[:_LONGEST_COMPLAINT]
                raise RefusedError(f"{self.kind.title}: {said}")
            return messages.read(folder / "result")


class _Server:
    """One process, from its start to its end."""

    def __init__(self, kind: FrameworkKind, python: Path) -> None:
        self._kind, self._python, self._folder = kind, python, process.lasting_scratch()
        self._key, self._greeting = secrets.token_bytes(), dict[str, str]()
        self.stop, self._ending = threading.Event(), Future[Finished]()
        (self._folder / KEY).write_bytes(self._key)
        atexit.register(self.stop.set)  # Or the janitor's kill would be taken for a fault.
        threading.Thread(target=self._serve, daemon=True).start()

    def version(self, deadline: float | None) -> str:
        if not self._greeting:
            try:
                self._wait((self._folder / ADDRESS).exists, deadline, _POLL_SECONDS)
                port = int((self._folder / ADDRESS).read_text())
                self._connection = Client(("127.0.0.1", port), authkey=self._key)
                self._greeting = self._receive(deadline)
            except (EOFError, ConnectionError):
                self._greeting = {"missing": self._last_words()}
        if missing := self._greeting.get("missing"):
            raise self._kind.not_installed(NotInstalledError, self._python, missing)
        return self._greeting["version"]

    def answer(self, request: Path, deadline: float | None) -> str | None:
        """Has the request carried out, and gives what went wrong, if anything."""
        self.version(deadline)
        try:
            self._connection.send_bytes(json.dumps(str(request)).encode())
            return self._receive(deadline)["error"]
        except (EOFError, ConnectionError):
            words = self._last_words()
            self.stop.set()
            return words
        except BaseException:  # Its late answer would be taken for the next one.
            self.stop.set()
            raise

    def _serve(self) -> None:
        code = _ENTER.format(folder=str(Path(__file__).parent), actions=self._kind.actions)
        try:
            argv = [str(self._python), "-c", code]
            self._ending.set_result(process.run(argv, cwd=self._folder, cancel=self.stop))
        except (CancelledError, TriageError, OSError) as error:
            self._ending.set_exception(error)

    def _receive(self, deadline: float | None) -> dict[str, str]:
        self._wait(lambda: self._connection.poll(_POLL_SECONDS), deadline, 0)
        return dict(json.loads(self._connection.recv_bytes()))

    def _wait(self, is_ready: Callable[[], bool], deadline: float | None, pause: float) -> None:
        give_up = time.monotonic() + _MOST_SECONDS
        while not is_ready():
            if deadline and time.monotonic() > deadline:
                raise OutOfTimeError(
                    f"--max-time ran out while {self._kind.title} was still running.",
                    "Give it more time.",
                )
            if (self._ending.done() and not is_ready()) or time.monotonic() > give_up:
                raise EOFError
            time.sleep(pause)

    def _last_words(self) -> str:
        """Why there is no answer. If the process could not be started, that error is raised."""
        with contextlib.suppress(TimeoutError):
            done = self._ending.result(timeout=5)
            last = "".join(done.stderr.strip().splitlines()[-1:])
            return f"its process ended with status {done.status}. {last}".strip()
        return "it gave no answer"


_servers: dict[tuple[str, Path], _Server] = {}
_turns: dict[str, threading.Lock] = {}
_starting = threading.Lock()


def _turn(kind: FrameworkKind) -> threading.Lock:
    return _turns.setdefault(kind.name, threading.Lock())


def _server(kind: FrameworkKind, python: Path) -> _Server:
    with _starting:
        if (server := _servers.get((kind.name, python))) is None or server.stop.is_set():
            server = _servers[kind.name, python] = _Server(kind, python)
        return server
