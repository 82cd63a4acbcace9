"""Runs the lines of a repair on a model file, just as the user's export script will."""

from __future__ import annotations

import hashlib
import re
import sys
from pathlib import Path
from typing import Any


def repair_onnx(source: str, lines: str, target: str, tried: list[str]) -> str:
    """Saves what the lines make of `model`, and gives its digest. Those `tried` are refused."""
    import onnx

    from . import import_onnx, onnx_rewrites

    sys.modules["onnx_rewrites"] = onnx_rewrites

    def parts() -> list[Any]:
        return [*model.opset_import, *(n for n in model.graph.node if n.op_type != "Constant")]

    model, folder = import_onnx.load(source)
    original = _digest(parts(), [])
    model = _after(lines, "model", model)
    digest = _digest(parts(), [original, *tried])
    is_external = bool(import_onnx.external_tensors(model))
    onnx.load_external_data_for_model(model, folder)
    data = f"{Path(target).name}.data"
    onnx.save(model, target, "protobuf", save_as_external_data=is_external, location=data)
    return digest


def repair_torch(source: str, lines: str, target: str, tried: list[str]) -> str:
    """Saves what the lines make of `program`, and gives its digest. Those `tried` are refused."""
    import torch
    from torch.utils._pytree import tree_leaves

    from .import_torch import StandIn, load

    program = _after(lines, "program", load(source))
    digest = _digest([program.graph], tried)
    leaves = tree_leaves(program.example_inputs, lambda each: isinstance(each, StandIn))
    if any(isinstance(each, StandIn) for each in leaves):  # Only its own class can be pickled.
        program._example_inputs = None
    torch.export.save(program, target)
    return digest


def unimportable_onnx(source: str, _error: str) -> list[str]:
    """The ops that may be why the importer fails: those that ONNX does not define."""
    import onnx

    nodes = onnx.load(source, format="protobuf", load_external_data=False).graph.node
    return [f"onnx.{n.op_type}" for n in nodes if not onnx.defs.has(n.op_type, n.domain)]


def unimportable_torch(_source: str, error: str) -> list[str]:
    """The ops that the importer's error names."""
    return [f"torch.{name}" for name in re.findall(r"\b(?:aten|prims)\.\w+(?:\.\w+)?", error)]


def _after(lines: str, name: str, model: Any) -> Any:
    exec(lines, names := {name: model})
    return names[name]


def _digest(parts: list[Any], tried: list[str]) -> str:
    if (digest := hashlib.sha256("".join(map(str, parts)).encode()).hexdigest()) in tried:
        raise ValueError("that model has been tried")
    return digest
