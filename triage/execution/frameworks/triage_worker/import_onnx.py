"""Imports an ONNX model with iree-import-onnx, keeping each node's name as its location.

Usage: python THIS MODEL.onnx OUT.mlir [PARAMETERS.irpa] [-- FLAG...]

After `--`, the model is imported as it is, with just those flags of iree-import-onnx.

It needs no other file of iree-triage, since it is the case if the importer fails.
"""

from __future__ import annotations

import functools
import os
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import onnx
from onnx import external_data_helper

OLDEST_OPSET = 17  # IREE lowers many ops only from here on.
MOST_BYTES_OF_A_SETTING = 1024


def external_tensors(model: Any) -> list[Any]:
    tensors = external_data_helper._get_all_tensors(model)
    return list(filter(external_data_helper.uses_external_data, tensors))


def size_of(model: Any) -> int:
    """The bytes that the model would take in one file."""
    lengths = (external_data_helper.ExternalDataInfo(t).length for t in external_tensors(model))
    return int(model.ByteSize() + sum(filter(None, lengths)))


def load(file: str) -> tuple[Any, str]:
    """The model without its large external tensors, and the folder that has their data.

    ONNX follows no link, and a model hub's cache has only links, so they are resolved here.
    """
    model = onnx.load(file, format="protobuf", load_external_data=False)
    tensors = external_tensors(model)
    entries = [entry for t in tensors for entry in t.external_data if entry.key == "location"]
    if any(Path(entry.value).anchor or ".." in Path(entry.value).parts for entry in entries):
        raise ValueError("its external data lies outside its folder")
    paths = [Path(file).parent.joinpath(entry.value).resolve(strict=True) for entry in entries]
    folder = os.path.commonpath([path.parent for path in paths] or [Path(file).parent])
    for entry, path in zip(entries, paths):  # noqa: B905
        entry.value = path.relative_to(folder).as_posix()
    for tensor in tensors:  # Shape inference reads the small ones.
        length = external_data_helper.ExternalDataInfo(tensor).length
        if length is not None and length <= MOST_BYTES_OF_A_SETTING:
            external_data_helper.load_external_data_for_tensor(tensor, folder)
            tensor.data_location = onnx.TensorProto.DEFAULT
            del tensor.external_data[:]
    return model, folder


def main(source: str, target: str, *more: str) -> dict[str, Any]:
    """Writes the IR, and gives the inputs with the names of their open dimensions.

    The weights go into an archive if one is named, or if the model is past protobuf's limit.
    """
    from iree.compiler.ir import Operation
    from iree.compiler.tools.import_onnx import __main__ as importer  # type: ignore[import-untyped]

    (model, folder), notes = load(source), []
    is_as_given = "--" in more
    archive = next((word for word in more[:1] if word != "--"), None)
    opsets = [each.version for each in model.opset_import if each.domain in ("", "ai.onnx")]
    if opsets and opsets[0] < OLDEST_OPSET and not is_as_given:
        try:
            model = onnx.version_converter.convert_version(model, OLDEST_OPSET)
            notes.append(f"The model was converted from opset {opsets[0]} to {OLDEST_OPSET}.")
        except (RuntimeError, onnx.version_converter.ConvertError):
            notes.append(f"ONNX cannot convert the model from opset {opsets[0]} to {OLDEST_OPSET}.")
    model.graph.name = model.graph.name if is_as_given else "main"
    for node in model.graph.node:
        node.name = node.name or next(iter(node.output), "")
    weights = {tensor.name for tensor in model.graph.initializer}
    inputs = (each for each in model.graph.input if each.name not in weights)
    shapes = {i.name: [dim.dim_param for dim in i.type.tensor_type.shape.dim] for i in inputs}

    flags = ["-o", target]
    flags += more[more.index("--") + 1 :] if is_as_given else []
    is_large = size_of(model) > onnx.checker.MAXIMUM_PROTOBUF
    flags += ["--large-model"] if is_large else []
    if is_large or "--externalize-params" in flags:
        archive = archive or str(Path(target).with_suffix(".irpa"))
    flags += ["--externalize-params", "--save-params-to", archive] if archive else []
    with_locations = functools.partialmethod(Operation.get_asm, enable_debug_info=True)
    with tempfile.TemporaryDirectory() as scratch:
        onnx.save(model, named := os.path.join(scratch, "model.onnx"))  # noqa: PTH118
        del model
        arguments = importer.parse_arguments([named, *flags])
        arguments.data_dir = folder  # --data-dir would make it a Path, which onnx 1.24 rejects.
        with mock.patch.object(Operation, "get_asm", with_locations):
            importer.main(arguments)
    return {"inputs": shapes, "notes": notes}


if __name__ == "__main__":
    main(*sys.argv[1:])
