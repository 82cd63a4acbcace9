"""Runs an ONNX model one node at a time, each in the finest type that onnxruntime has for it."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from . import import_onnx
from .arithmetic import Arithmetic, is_float
from .onnx_cutting import names_read

Run = Callable[[Sequence[Any]], list[Any]]

# On x86 without VNNI, onnxruntime's products with int8 saturate, and those of uint8 do not.
SATURATING = {
    **dict.fromkeys(("MatMulInteger", "ConvInteger"), ((0, 2), (1, 3))),
    **dict.fromkeys(("QLinearMatMul", "QLinearConv", "QGemm"), ((0, 2), (3, 5))),
    "DynamicQuantizeMatMul": ((1, 3),),
    "MatMulIntegerToFloat": ((0, 4), (1, 5)),
}
"""For each op, the places of its factors and of their zero points."""


class NodeByNode:
    """`session` gets a serialized model ready to run."""

    def __init__(self, path: str, session: Callable[[bytes], Run]) -> None:
        (self._model, folder), self._session = import_onnx.load(path), session
        self._runs: dict[object, Run | None] = {}
        typed = onnx.shape_inference.infer_shapes(self._model).graph
        onnx.load_external_data_for_model(self._model, folder)
        self._types = {
            each.name: helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type)
            for each in (*typed.value_info, *typed.output)
            if each.type.tensor_type.elem_type
        }

    def run(self, inputs: Sequence[Any], arithmetic: Arithmetic) -> list[Any]:
        graph = self._model.graph
        values = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        values.update(zip([e.name for e in graph.input if e.name not in values], inputs))  # noqa: B905
        last_use = {name: at for at, node in enumerate(graph.node) for name in names_read(node)}
        last_use |= {each.name: -1 for each in graph.output}
        for at, node in enumerate(graph.node):
            given = {name: values[name] for name in names_read(node) if name in values}
            shapes = [array.shape for array in given.values()]
            usual = next((a.dtype for a in given.values() if is_float(a)), np.dtype(np.float32))
            for name in list(given)[:1]:
                given[name] = arithmetic.terms(node.op_type, given[name], shapes)
            for name, exact in zip(filter(None, node.output), self._results(at, given)):  # noqa: B905
                dtype = self._types.get(name, usual)
                values[name] = arithmetic.result(node.op_type, exact, dtype, shapes)
            for name in (name for name in given if last_use[name] == at):
                del values[name]
        return [values[each.name] for each in graph.output]

    def _results(self, at: int, given: dict[str, Any]) -> list[Any]:
        node = self._model.graph.node[at]
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            return [numpy_helper.to_array(node.attribute[0].t)]
        if node.op_type not in SATURATING:
            return self._in_finest_type(at, node, given)
        is_signed = given[node.input[0]].dtype == np.int8
        results = self._in_finest_type(at, *_unsigned(node, given))
        return [(r ^ 128).view(np.int8) if is_signed and r.itemsize == 1 else r for r in results]

    def _in_finest_type(self, at: int, node: Any, given: dict[str, Any]) -> list[Any]:
        for dtype in map(np.dtype, ("float64", "float32", "float16")):
            feed = {n: a.astype(dtype) if is_float(a) else a for n, a in given.items()}
            if (at, dtype) not in self._runs:
                self._runs[at, dtype] = None
                with contextlib.suppress(Exception):  # It has no kernel for this type.
                    self._runs[at, dtype] = self._session(self._alone(node, feed, dtype))
            if run := self._runs[at, dtype]:
                return run(list(feed.values()))
        raise NotImplementedError(f"{node.op_type} cannot be run by itself")

    def _alone(self, node: Any, feed: dict[str, Any], dtype: Any) -> bytes:
        element = helper.np_dtype_to_tensor_dtype
        inputs = [helper.make_tensor_value_info(n, element(a.dtype), None) for n, a in feed.items()]
        outputs = list(map(helper.make_empty_tensor_value_info, filter(None, node.output)))
        part = helper.make_model(
            helper.make_graph([node], "node", inputs, outputs),
            opset_imports=self._model.opset_import,
            ir_version=self._model.ir_version,
            functions=self._model.functions,
        )
        for each in part.graph.node[0].attribute if node.op_type == "Cast" else ():
            if each.name == "to" and "float" in helper.tensor_dtype_to_np_dtype(each.i).name:
                each.i = element(dtype)
        return bytes(part.SerializeToString())


def _unsigned(node: Any, given: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The node and its operands, with 128 added to each int8 value and to its zero point."""
    node, given = copy.deepcopy(node), dict(given)
    for factor, zero in SATURATING[node.op_type]:
        node.input.extend([""] * (zero + 1 - len(node.input)))
        if given[node.input[factor]].dtype == np.int8 and not node.input[zero]:
            node.input[zero], given["zero point"] = "zero point", np.zeros((), np.int8)
    moved = {n: np.asarray(a.view(np.uint8) ^ 128) for n, a in given.items() if a.dtype == np.int8}
    return node, given | moved
