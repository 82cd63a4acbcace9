"""Scratch folders and staged files, which the janitor looks after if we are killed."""

import atexit
import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from triage.system.host.table import HOST
from triage.system.process.janitor import move_up

_PARTIAL, _WHOLE = ".staging", ".staged"


class _Janitor:
    """Our end of janitor.py, started on first use."""

    def __init__(self) -> None:
        self.keeps_temps = False
        self._lock = threading.Lock()
        self._root: Path | None = None

    def root(self) -> Path:
        with self._lock:
            if self._root is None:
                self._root = self._start()
            return self._root

    def tell(self, verb: str, thing: int | str) -> None:
        self.root()
        with contextlib.suppress(OSError):
            os.write(self._pipe, f"{json.dumps([verb, thing])}\n".encode())

    def _start(self) -> Path:
        listening, self._pipe = os.pipe()
        root = Path(tempfile.mkdtemp(prefix="iree-triage-"))
        try:
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", Path(__file__).with_name("janitor.py"), root],
                stdin=listening,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                **HOST.detached(),
            )
        except OSError:
            root.rmdir()
            os.close(self._pipe)
            raise
        finally:
            os.close(listening)
        atexit.register(self._dismiss, process)
        return root

    def _dismiss(self, process: subprocess.Popen[bytes]) -> None:
        pipe, self._pipe = self._pipe, -1
        os.close(pipe)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(1)


JANITOR = _Janitor()


def keep_temps() -> Path:
    """Keeps every scratch folder from now on, and gives the folder that holds them."""
    JANITOR.keeps_temps = True
    JANITOR.tell("keep", "")
    return JANITOR.root()


def scratch_root() -> Path:
    """The folder that holds every scratch folder."""
    return JANITOR.root()


def lasting_scratch() -> Path:
    """A new folder that is removed when this program ends, however it ends."""
    return Path(tempfile.mkdtemp(dir=JANITOR.root()))


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A new folder that is removed when the block ends."""
    folder = lasting_scratch()
    try:
        yield folder
    finally:
        if not JANITOR.keeps_temps:
            shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yields a folder to fill. Its files all move into `folder`, or none does, even if we die."""
    partial, whole = folder.absolute() / _PARTIAL, folder.absolute() / _WHOLE
    settle(folder)
    partial.mkdir(parents=True)
    JANITOR.tell("+", str(whole))
    try:
        yield partial
        partial.rename(whole)
        move_up(whole)
    finally:
        settle(folder)
        JANITOR.tell("-", str(whole))


def settle(folder: Path) -> None:
    """Completes or undoes what an interrupted `staged` has left in `folder`."""
    move_up(folder / _WHOLE)
    shutil.rmtree(folder / _PARTIAL, ignore_errors=True)
