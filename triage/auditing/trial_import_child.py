"""Imports modules, and logs what happens. The user's Python runs this, so it needs no package.

Each line of the log is a module, its error and the libraries that it mapped. An empty error means
that the import has begun, and null that it succeeded.
"""

import importlib
import json
import os
import site
import sys
from pathlib import Path


def _mapped() -> "set[str]":
    maps = Path("/proc/self/maps")
    lines = maps.read_text(errors="replace").splitlines() if maps.exists() else []
    return {line[line.index("/") :] for line in lines if "/" in line and ".so" in line}


def _log(log: str, *row: object) -> None:
    with Path(log).open("a") as file:
        file.write(json.dumps(row) + "\n")


def _import(log: str, module: str) -> bool:
    _log(log, module, "", [])
    before = _mapped()
    try:
        importlib.import_module(module)
    except BaseException as error:
        cause = error.__cause__ or error.__context__
        text = f"{type(error).__name__}: {error}"
        _log(log, module, f"{text[:300]} ({cause})" if cause else text, [])
        return False
    _log(log, module, None, sorted(_mapped() - before))
    return True


def _import_alone(log: str, module: str) -> None:
    """In a process of its own where there is fork, so that no module helps or ends another."""
    if not hasattr(os, "fork"):
        _import(log, module)
    elif (child := os.fork()) == 0:
        _import(log, module)
        os._exit(0)
    elif os.WIFSIGNALED(status := os.waitpid(child, 0)[1]):
        _log(log, module, f"the process was killed by signal {os.WTERMSIG(status)}", [])


def _main() -> None:
    log, roots, first, then = json.loads(sys.argv.pop())
    sys.path[:0] = roots
    for root in roots if sys.flags.no_site else ():
        site.addsitedir(root)
    if all(_import(log, module) for module in first):
        for module in then:
            _import_alone(log, module)
    os._exit(0)  # A package's threads must not keep the audit waiting.


if __name__ == "__main__":
    _main()
