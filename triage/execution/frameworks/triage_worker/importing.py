"""Runs an importer with the Python packages of one IREE toolchain."""

from __future__ import annotations

import importlib
import importlib.util
import sys
import types
from typing import Any

VERSION = ""


def run(packages: str, importer: str, *arguments: str) -> Any:
    """Calls `main` of the module `importer`. A process can load only one toolchain."""
    if "iree" not in sys.modules and not importlib.util.find_spec("iree"):
        sys.modules["iree"] = types.ModuleType("iree")
    # `iree` is a namespace package, so its first folder decides which `iree.compiler` is imported.
    iree = importlib.import_module("iree")
    iree.__path__ = list(dict.fromkeys([packages, *getattr(iree, "__path__", ())]))
    return importlib.import_module(f"{__package__}.{importer}").main(*arguments)
