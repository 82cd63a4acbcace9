"""Imports an ONNX model as iree-import-onnx does, with each node's name as its location.

Usage: python THIS MODEL.onnx OUT.mlir
"""

import json
import sys
from pathlib import Path

import onnx
from iree.compiler.extras import onnx_importer
from iree.compiler.ir import Context

OLDEST_OPSET = 17  # IREE lowers many ops only from here on.

source, target = map(Path, sys.argv[1:])
model, notes = onnx.load(source, format="protobuf", load_external_data=False), []
for tensor in model.graph.initializer:  # Shape inference needs the small ones.
    lengths = [int(entry.value) for entry in tensor.external_data if entry.key == "length"]
    if lengths and lengths[0] <= 1024:
        onnx.external_data_helper.load_external_data_for_tensor(tensor, str(source.parent))
        tensor.data_location = onnx.TensorProto.DEFAULT
        del tensor.external_data[:]

opsets = [each.version for each in model.opset_import if each.domain in ("", "ai.onnx")]
if opsets and opsets[0] < OLDEST_OPSET:
    try:
        model = onnx.version_converter.convert_version(model, OLDEST_OPSET)
        notes.append(f"The model was converted from opset {opsets[0]} to {OLDEST_OPSET}.")
    except (RuntimeError, onnx.version_converter.ConvertError):
        notes.append(f"ONNX cannot convert the model from opset {opsets[0]} to {OLDEST_OPSET}.")

onnx.checker.check_model(source)
model = onnx.shape_inference.infer_shapes(model, data_prop=True)
onnx.load_external_data_for_model(model, str(source.parent))
model.graph.name = "main"
for node in model.graph.node:
    node.name = node.name or next(iter(node.output), "")

info = onnx_importer.ModelInfo(model)
module = info.create_module(context=Context()).operation
onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
module.verify()
with target.open("wb") as file:
    module.print(file=file, binary=True, enable_debug_info=True, assume_verified=True)
print(json.dumps({"inputs": list(info.main_graph.input_map), "notes": notes}))
