"""Runs a script as `python SCRIPT ARGUMENTS` would."""

from __future__ import annotations

import sys
import types
from pathlib import Path


def run(argv: list[str]) -> BaseException | None:
    """Runs the script in `argv` as `__main__`.

    Prints the exception that it ends in, and returns it. `sys.exit` is left to take effect.
    """
    path = Path(argv[0]).absolute()
    main = types.ModuleType("__main__")
    main.__file__ = str(path)
    sys.modules["__main__"] = main
    sys.argv = argv
    sys.path.insert(0, str(path.parent))
    try:
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(main))
    except SystemExit:
        raise
    except BaseException as error:
        error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error, error.__traceback__)
        return error
    return None
