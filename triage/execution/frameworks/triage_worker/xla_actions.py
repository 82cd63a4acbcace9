"""Runs StableHLO on XLA's CPU backend."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
import jax.extend.backend
import numpy as np
from jax._src.interpreters import mlir

VERSION = f"(jax {jax.__version__})"

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)
_prepared: dict[str, dict[object, Any]] = {}


def run(program: str, inputs: Sequence[Any]) -> list[Any]:
    """The results of the function `main` in a file of IR."""
    backend, shapes = jax.extend.backend.get_backend(), tuple(each.shape for each in inputs)
    if shapes not in (compiled := _prepared.setdefault(program, {})):
        text = _with_shapes(Path(program).read_text(encoding="latin-1"), shapes)
        if hasattr(backend, "compile_and_load"):
            compiled[shapes] = backend.compile_and_load(text, backend.devices()[:1])
        else:
            compiled[shapes] = backend.compile(text)
    return list(map(np.asarray, compiled[shapes].execute(list(map(jax.device_put, inputs)))))


def forget(program: str) -> None:
    _prepared.pop(program, None)


def _with_shapes(text: str, shapes: Sequence[Sequence[int]]) -> str:
    """The program refined for arguments of these shapes, since XLA takes no dynamic ones."""
    if "?x" not in text:
        return text
    ir = mlir.ir
    with mlir.make_ir_context(), ir.Location.unknown():
        main = ir.SymbolTable((module := ir.Module.parse(text)).operation)["main"]
        for argument, shape in zip(main.arguments, shapes):  # noqa: B905
            with ir.InsertionPoint.at_block_begin(main.entry_block):  # Its users keep their types.
                declared = mlir.hlo.ConvertOp(argument.type, argument)
            argument.replace_all_uses_except(declared.result, declared.operation)
            argument.set_type(ir.RankedTensorType.get(shape, argument.type.element_type))
        signature = ir.FunctionType.get([each.type for each in main.arguments], main.type.results)
        main.attributes["function_type"] = ir.TypeAttr.get(signature)
        return str(mlir.refine_polymorphic_shapes(module))
