"""Imports once what a script imports, and then forks for each candidate.

A client hands over its output streams and stands in for the candidate: it ends as that does, and
its own end, however that comes, is the end of all that the candidate has started.
"""

import contextlib
import importlib
import json
import os
import signal
import socket
import sys
import tempfile
import threading
from typing import Any, NoReturn

from . import candidate

ADDRESS = "socket"
"""Relative, because the whole path may be too long for an address."""


def main(*imports: str) -> None:
    """Runs the import statements, then serves clients until it is killed."""
    for statement in imports:
        with contextlib.suppress(Exception):
            exec(statement, {})
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{ADDRESS}.new")
        listener.listen()
        os.rename(f"{ADDRESS}.new", ADDRESS)  # noqa: PTH104
        sys.stdout.flush()
        while True:
            with listener.accept()[0] as client:
                if os.fork() == 0:
                    listener.close()
                    _supervise(client)


def _supervise(client: socket.socket) -> NoReturn:
    os.setsid()
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        request, streams, _, _ = socket.recv_fds(client, 1 << 16, 2)
        if (child := os.fork()) == 0:
            client.close()
            _become_candidate(json.loads(request), streams)
        threading.Thread(target=_report_end, args=(child, client)).start()
        while client.recv(1):
            os.kill(child, signal.SIGABRT)
    finally:
        os.killpg(0, signal.SIGKILL)
        os._exit(1)


def _report_end(child: int, client: socket.socket) -> None:
    with contextlib.suppress(OSError):
        client.sendall(str(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])).encode())


def _become_candidate(request: dict[str, Any], streams: list[int]) -> NoReturn:
    import resource  # Windows lacks it, and imports this file for ADDRESS.

    status = 1
    try:
        for number, stream in enumerate(streams, 1):
            os.dup2(stream, number)
        os.chdir(request["cwd"])
        os.environ["TMPDIR"] = tempfile.tempdir = request["temporary"]
        with contextlib.suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (request["memory"], request["memory"]))
        importlib.invalidate_caches()
        candidate.main(*request["arguments"])
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
        if isinstance(leaving.code, str):
            print(leaving.code, file=sys.stderr)
    finally:
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(status)
