"""Runs and checks ONNX models, and makes them of the graphs that IR describes."""

from __future__ import annotations

import contextlib
import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime.capi import onnxruntime_pybind11_state as state

from . import import_onnx, messages
from .arithmetic import Arithmetic
from .onnx_cutting import cut, describe, external_files  # noqa: F401 (they are actions too)
from .onnx_precise import SATURATING, NodeByNode, Run

VERSION = onnxruntime.__version__

Graph = dict[str, Any]

_ATTRIBUTE, _META = "torch.onnx.", "torch.onnx_meta."
_CONSTANTS = ("onnx.Constant", "util.global.load")
_DATA_FOLDER = "session.model_external_initializers_file_folder_path"
_DEFAULT_OPSET = 21
_LEAST_IR_VERSION = 4  # Before it, each initializer had to be an input too.
_LEAST_EXTERNAL_BYTES = 1 << 16
_BRANCHES = {"If": ("else_branch", "then_branch")}  # The importer sorts them by name.

onnxruntime.set_default_logger_severity(4)
_prepared: dict[str, Run] = {}
_stepwise: dict[str, NodeByNode] = {}


def run(program: str, inputs: Sequence[Any]) -> list[Any]:
    """The results of an `.onnx` file or of a saved graph."""
    if program not in _prepared:
        path = _model_file(program)
        nodes = onnx.load(path, format="protobuf", load_external_data=False).graph.node
        if not any(node.op_type in SATURATING for node in nodes):
            with contextlib.suppress(state.NotImplemented, state.InvalidGraph):
                _prepared[program] = _session(path)  # It has few kernels for bf16 or f64.
        _prepared.setdefault(program, lambda given: precisely(program, given, 0, "float64"))
    return _prepared[program](inputs)


def precisely(program: str, inputs: Sequence[Any], seed: int | None, coarsest: str) -> list[Any]:
    """The results in f64, or with a seed those of some right implementation."""
    if program not in _stepwise:
        _stepwise[program] = NodeByNode(str(_model_file(program)), _session)
    return _stepwise[program].run(inputs, Arithmetic(seed, coarsest))


def forget(program: str) -> None:
    _prepared.pop(program, None)
    _stepwise.pop(program, None)


def _model_file(program: str) -> Path:
    if (path := Path(program)).suffix.lower() == ".onnx":
        return path
    if not (built := path.with_name("graph.onnx")).exists():
        with path.with_name("weights").open("wb") as file:
            onnx.save(_Builder(messages.read(path), file).model(), built)
    return built


def result_types(graph: Graph, inputs: Sequence[Any]) -> list[tuple[str, Sequence[int]]]:
    """Runs the graph whatever types it declares, and has ONNX's checker confirm those found."""
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "weights").open("wb") as file:
            model = _Builder(graph, file).model()
        for output in model.graph.output:
            output.ClearField("type")
        onnx.save(model, path := Path(folder, "graph.onnx"))
        results = _session(path)(inputs)
        for output, array in zip(model.graph.output, results):  # noqa: B905
            element = helper.np_dtype_to_tensor_dtype(array.dtype)
            output.type.CopyFrom(helper.make_tensor_type_proto(element, array.shape))
        onnx.save(model, path)
        onnx.checker.check_model(path, full_check=True)
    return [(array.dtype.name, array.shape) for array in results]


def export(graph: Graph, target: str) -> None:
    """Saves the graph as one `.onnx` file."""
    onnx.save(_Builder(graph).model(), target)


def input_name(op: str, position: int) -> str:
    """What the newest opset calls an input of an op."""
    return str(onnx.defs.get_schema(op).inputs[position].name)


def _session(model: Path | bytes) -> Run:
    options = onnxruntime.SessionOptions()
    # No nodes are to be fused, and no memory is to be held for later. It still computes a run of
    # f16 nodes in f32, without rounding between them.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_cpu_mem_arena = False
    # It takes a value's shape as soon as it can, and so need not keep the value for that.
    options.execution_order = onnxruntime.ExecutionOrder.PRIORITY_BASED
    options.intra_op_num_threads = 1
    options.add_session_config_entry("session.disable_prepacking", "1")
    if isinstance(model, Path) and external_files(str(model)):  # It reads no shape from those.
        loaded, folder = import_onnx.load(str(model))
        options.add_session_config_entry(_DATA_FOLDER, folder)
        model = loaded.SerializeToString()
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    names = [each.name for each in session.get_inputs()]

    def results(inputs: Sequence[Any]) -> list[Any]:
        feed = {name: np.array(array, order="C") for name, array in zip(names, inputs)}  # noqa: B905
        arrays = session.run(None, feed)
        if not all(isinstance(each, np.ndarray) and each.dtype != object for each in arrays):
            raise TypeError("a result is no tensor of numbers")
        return list(arrays)

    return results


class _Builder:
    """Undoes the importer's work. Large weights go into the file `weights`, if there is one."""

    def __init__(self, graph: Graph, weights: Any = None) -> None:
        self._top, self._weights, self._numbers = graph, weights, itertools.count()
        meta = graph["attributes"]
        self._opsets = {"": meta.get(f"{_META}opset_version", _DEFAULT_OPSET)}
        self._opsets |= meta.get(f"{_META}opset_versions", {})

    def model(self) -> Any:
        opsets = [helper.make_opsetid(*each) for each in self._opsets.items()]
        version = max(helper.find_min_ir_version_for(opsets, True), _LEAST_IR_VERSION)
        return helper.make_model(self._graph(self._top), opset_imports=opsets, ir_version=version)

    def _graph(self, graph: Graph) -> Any:
        nodes, weights = [], []
        for op in graph["ops"]:
            value = op["attributes"].get(f"{_ATTRIBUTE}value", op["attributes"].get("value"))
            if op["name"] in _CONSTANTS and isinstance(value, np.ndarray):
                weights.append(self._weight(value, _name(op["results"][0])))
            elif op["name"] == "torch_c.from_builtin_tensor":  # A global's integers have no sign.
                (given,), (result,) = op["operands"], op["results"]
                to = _value_info(result, "").type.tensor_type.elem_type
                nodes.append(helper.make_node("Cast", [_name(given)], [_name(result)], to=to))
            elif op["name"] != "torch.constant.none":
                nodes.append(self._node(op))
        unclaimed, outputs = {name for node in nodes for name in node.output}, []
        for value in graph["results"]:
            if (name := _name(value)) not in unclaimed:  # Each output needs a node of its own.
                name = f"result{next(self._numbers)}"
                nodes.append(helper.make_node("Identity", [_name(value)], [name]))
            unclaimed.discard(name)
            outputs.append(_value_info(value, name))
        inputs = [_value_info(value, f"v{value['id']}") for value in graph["arguments"]]
        return helper.make_graph(nodes, "main", inputs, outputs, weights)

    def _node(self, op: Graph) -> Any:
        dialect, _, op_type = op["name"].partition(".")
        if dialect != "onnx":
            raise ValueError(f"{op['name']} is no ONNX op")
        # The importer does not keep the domain.
        known = [domain for domain in self._opsets if onnx.defs.has(op_type, domain)]
        domain = next(iter(known or [each for each in self._opsets if "ai.onnx" not in each][-1:]))
        declared = onnx.defs.get_schema(op_type, self._opsets[domain], domain) if known else None
        operands, results = (list(map(_name, op[key])) for key in ("operands", "results"))
        node = helper.make_node(op_type, operands, results, domain=domain)
        for key, value in op["attributes"].items():
            if key.startswith(_ATTRIBUTE):
                node.attribute.append(_attribute(key[len(_ATTRIBUTE) :], value, declared))
        for name, region in zip(_BRANCHES.get(op_type, ["body"]), op["regions"]):  # noqa: B905
            node.attribute.append(helper.make_attribute(name, self._graph(region)))
        return node

    def _weight(self, array: Any, name: str) -> Any:
        tensor = numpy_helper.from_array(array, name)
        if not self._weights or array.nbytes < _LEAST_EXTERNAL_BYTES:
            return tensor
        start, file = self._weights.tell(), Path(self._weights.name).name
        length = self._weights.write(tensor.raw_data)
        # A new one, since protobuf keeps the memory of a field that is cleared.
        stub = onnx.TensorProto(name=name, dims=tensor.dims, data_type=tensor.data_type)
        stub.data_location = onnx.TensorProto.EXTERNAL
        for key, value in (("location", file), ("offset", start), ("length", length)):
            stub.external_data.add(key=key, value=str(value))
        return stub


def _name(value: Graph) -> str:
    return "" if value["type"] == "!torch.none" else f"v{value['id']}"


def _value_info(value: Graph, name: str) -> Any:
    if not value["dtype"]:
        return helper.make_empty_tensor_value_info(name)
    element = helper.np_dtype_to_tensor_dtype(messages.dtype_named(value["dtype"]))
    return helper.make_tensor_value_info(name, element, value["dims"])


def _attribute(name: str, value: Any, schema: Any) -> Any:
    if isinstance(value, np.ndarray):
        return helper.make_attribute(name, numpy_helper.from_array(value))
    if value == [] and schema:  # An empty list does not say what it is a list of.
        return helper.make_attribute(name, value, attr_type=int(schema.attributes[name].type))
    return helper.make_attribute(name, value)
