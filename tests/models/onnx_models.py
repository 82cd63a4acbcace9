"""ONNX models for the tests and the benchmarks: one node, buried in a host graph."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

PLANTED = "/neck/node"
# IREE 3.14.0 rounds the halves of this grid the wrong way.
HALVES = np.array([[[[-0.5, 0.0], [0.0, 0.5], [0.0, -0.5], [0.5, 0.0]]]], "f4")


def buried(node, shapes, constants=None, *, layers=2, opset=20):
    """`node` between residual layers. `shapes` are those of its first input and its result."""
    random, nodes = np.random.default_rng(0), []
    weights = [numpy_helper.from_array(value, name) for name, value in (constants or {}).items()]

    def add(op, *operands, at):
        nodes.append(helper.make_node(op, operands, [f"{at}/{op}"], name=f"{at}/{op}"))
        return f"{at}/{op}"

    def stack(value, width, part):
        for index in range(layers):
            at, matrix = f"/{part}{index}", np.eye(width) + random.normal(0, 0.1, (width, width))
            weights.append(numpy_helper.from_array(matrix.astype("f4"), f"{at}/weight"))
            mixed = add("MatMul", value, f"{at}/weight", at=at)
            value = add("Add", value, add(("Tanh", "Sigmoid")[index % 2], mixed, at=at), at=at)
        return value

    planted = onnx.NodeProto.FromString(node.SerializeToString())
    planted.input[0], planted.name = stack("image", shapes[0][-1], "encoder"), PLANTED
    nodes.append(planted)
    result = stack(planted.output[0], shapes[1][-1], "decoder")
    given, made = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)]
        for name, shape in zip(("image", result), shapes, strict=True)
    )
    graph = helper.make_graph(nodes, "model", given, made, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def grid_sample(mode):
    """Wrong on 3.14.0 with `nearest`, right with `linear`, and not compiled with `cubic`."""
    node = helper.make_node("GridSample", ["x", "grid"], ["y"], mode=mode)
    return buried(node, [(1, 2, 4, 4), (1, 2, 1, 4)], {"grid": HALVES})


def computing_nodes(path):
    """The ops of a model besides its constants. It raises unless ONNX and onnxruntime take it."""
    import onnxruntime

    onnx.checker.check_model(model := onnx.load(path), full_check=True)
    onnxruntime.InferenceSession(model.SerializeToString())
    return [node.op_type for node in model.graph.node if node.op_type != "Constant"]
