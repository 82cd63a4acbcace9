"""The worker: imports one framework, then answers requests until its client is gone."""

from __future__ import annotations

import contextlib
import importlib
import json
from multiprocessing.connection import Listener
from pathlib import Path
from types import ModuleType

ADDRESS, KEY = "address", "key"


def main(actions: str) -> None:
    """Serves the module `actions`. The working folder has the key, and is given the address."""
    with Listener(("127.0.0.1", 0), authkey=Path(KEY).read_bytes()) as listener:
        (partial := Path(f"{ADDRESS}.partial")).write_text(str(listener.address[1]))
        partial.rename(ADDRESS)
        try:
            module = importlib.import_module(f"{__package__}.{actions}")
            greeting = {"version": module.VERSION}
        except ImportError as error:
            greeting = {"missing": str(error)}
        connection = listener.accept()
    with connection, contextlib.suppress(EOFError, ConnectionError):
        connection.send_bytes(json.dumps(greeting).encode())
        while "version" in greeting:
            error_text = _answer(module, Path(json.loads(connection.recv_bytes())))
            connection.send_bytes(json.dumps({"error": error_text}).encode())


def _answer(module: ModuleType, request: Path) -> str | None:
    """Writes the result beside the request, or gives the framework's complaint.

    An action is a function of `module`, or of another module here if it is written `module.name`.
    """
    from . import messages

    try:
        action, *arguments = messages.read(request)
        other, _, name = action.rpartition(".")
        module = importlib.import_module(f"{__package__}.{other}") if other else module
        messages.write(request.with_name("result"), getattr(module, name)(*arguments))
    except Exception as error:  # Each framework has exceptions of its own.
        return f"{type(error).__name__}: {error}"
    return None
