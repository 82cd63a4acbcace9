"""The worker: imports one framework, then answers requests until its parent is gone."""

from __future__ import annotations

import importlib
import os
from pathlib import Path

from . import messages


def main(actions: str) -> None:
    """Serves the module `actions`. The message `next` names the folder of a request."""
    parent, mailbox = os.getppid(), Path("next").absolute()
    messages.write(Path("version"), importlib.import_module(f"{__package__}.{actions}").VERSION)
    while folder := messages.receive(mailbox, lambda: os.getppid() != parent):
        try:
            _carry_out(Path(folder), actions)
            complaint = None
        except Exception as error:  # Each framework has exceptions of its own.
            complaint = f"{type(error).__name__}: {error}"
        mailbox.unlink()
        messages.write(Path(folder, "complaint"), complaint)


def _carry_out(folder: Path, actions: str) -> None:
    """An action is a function of `actions`, or of another module if it is written `module.name`."""
    action, *arguments = messages.read(folder / "request")
    module, _, name = action.rpartition(".")
    function = getattr(importlib.import_module(f"{__package__}.{module or actions}"), name)
    messages.write(folder / "result", function(*arguments))
