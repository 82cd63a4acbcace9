"""Runs StableHLO on XLA's CPU backend."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import jax.extend.backend
import numpy as np

VERSION = f"(jax {jax.__version__})"

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)
_prepared: dict[str, Any] = {}


def run(program: str, inputs: Sequence[Any]) -> list[Any]:
    """The results of the function `main` in a file of IR."""
    backend = jax.extend.backend.get_backend()
    if program not in _prepared:
        text = Path(program).read_text(encoding="latin-1")
        if hasattr(backend, "compile_and_load"):
            _prepared[program] = backend.compile_and_load(text, backend.devices()[:1])
        else:
            _prepared[program] = backend.compile(text)
    return list(map(np.asarray, _prepared[program].execute(list(map(jax.device_put, inputs)))))


def forget(program: str) -> None:
    _prepared.pop(program, None)
