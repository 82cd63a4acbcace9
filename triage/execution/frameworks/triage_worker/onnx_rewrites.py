"""Rewrites of an ONNX model that keep its meaning. Each returns the model to go on with.

`iree-triage workaround` puts this file beside a repaired model, for the export script to import.
It needs only onnx and numpy.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import onnx
import onnx.inliner
from onnx import helper, numpy_helper
from onnx.helper import make_node

_DOMAIN = "equivalents"
_MOST_ELEMENTS_TO_FOLD = 1 << 16
_NEVER_FOLDED = ("Random", "Bernoulli", "Multinomial", "Dropout", "DequantizeLinear")
# The operand of which such an op reads only the type or the size.
_READS_NO_VALUES = {"Size": 0, "EyeLike": 0, "CastLike": 1}
# A size that differs from call to call, and the ops that can take the other sizes out of a shape.
_OPEN = -(2**40 + 1)
_ONLY_MOVING = ("Concat", "Gather", "Identity", "Slice", "Squeeze", "Unsqueeze")


def inline(model: Any, op: str) -> Any:
    """Replaces each `op` by its function body: the model's own, or the one that ONNX defines."""
    called = sorted({(node.domain, op) for node in _nodes(model.graph) if node.op_type == op})
    typed = onnx.shape_inference.infer_shapes(model, data_prop=True)  # A body depends on types.
    weights = [(each.name, each.data_type, each.dims) for each in typed.graph.initializer]
    typed.graph.value_info.extend(helper.make_tensor_value_info(*each) for each in weights)
    is_own = any((each.domain, each.name) in called for each in model.functions)
    which = {} if is_own else {"inline_schema_functions": True}  # Older releases lack the option.
    return _tidied(onnx.inliner.inline_selected_functions(typed, called, **which), _values(model))


def substitute(model: Any, *functions: str) -> Any:
    """Replaces each node by the first of these functions, in ONNX's text format, that fits it.

    An attribute that a function neither refers to nor declares without a default must have the
    function's default, or else be 0. A `Sum` leaves out the operands that the node omits.
    """
    parsed = [(onnx.parser.parse_function(text), text) for text in functions]
    return _replacing(model, lambda node: next((f for f, t in parsed if _fits(node, f, t)), None))


def dequantize(model: Any, op: str) -> Any:
    """Replaces each of onnxruntime's QLinear ops by dequantizing, the plain op, and quantizing."""

    def function(node: Any) -> Any:
        settings = _attributes(node)
        if node.op_type != op or settings.pop("channels_last", 0):
            return None
        names = [f"i{at}" for at in range(len(node.input))]
        plain, is_concat = op[len("QLinear") :], op == "QLinearConcat"
        given = names[2:] if is_concat else names[plain == "Where" :]
        count = len(given) // 3 if is_concat else (len(given) - 1) // 3
        operands = [f"x{at}" for at in range(count)]
        result = names[:2] if is_concat else given[3 * count :]
        settings.pop("opset", None)
        triples = (given[3 * at :][:3] for at in range(count))
        nodes = [make_node("DequantizeLinear", next(triples), [x]) for x in operands]
        nodes.append(make_node(plain, names[: plain == "Where"] + operands, ["y"], **settings))
        nodes.append(make_node("QuantizeLinear", ["y", *result], ["q"]))
        return helper.make_function("", op, names, ["q"], nodes, [helper.make_opsetid("", 13)])

    return _replacing(model, function)


def fold(model: Any, op: str | None = None) -> Any:
    """Computes the operands and results of each `op` that no input's values can change.

    With no `op`, it computes all such values.
    """
    nodes = [node for node in model.graph.node if op in (node.op_type, None)]
    wanted = {name for node in nodes for name in (*node.input, *node.output)}
    return _folded(model, wanted.__contains__)


def to_opset(model: Any, version: int) -> Any:
    """Converts the model with ONNX's own converter."""
    is_there = _opset(model) == version
    return model if is_there else onnx.version_converter.convert_version(model, version)


def _opset(model: Any) -> int:
    return max((each.version for each in model.opset_import if not each.domain), default=0)


def _nodes(graph: Any) -> Iterator[Any]:
    for node in graph.node:
        yield node
        for attribute in (each for each in node.attribute if each.HasField("g")):
            yield from _nodes(attribute.g)


def _attributes(node: Any) -> dict[str, Any]:
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def _fits(node: Any, function: Any, text: str) -> bool:
    if (node.domain, node.op_type) != (function.domain, function.name):
        return False
    own = _attributes(node)
    fixed = {each.name: helper.get_attribute_value(each) for each in function.attribute_proto}
    names = (n for n in {*own, *fixed} if f"@{n}" not in text and n not in function.attribute)
    has_more = any(node.input[len(function.input) :]) or any(node.output[len(function.output) :])
    return not has_more and all(own.get(name, 0) == fixed.get(name, 0) for name in names)


def _replacing(model: Any, function_for: Callable[[Any], Any]) -> Any:
    """Inlines a function in the place of each node that has one."""
    before, functions = _values(model), []
    for node in _nodes(model.graph):
        if function := function_for(node):
            given = _attributes(node)
            node.attribute.extend(e for e in function.attribute_proto if e.name not in given)
            del node.input[len(function.input) :], node.output[len(function.output) :]
            functions.append(own := onnx.FunctionProto.FromString(function.SerializeToString()))
            own.domain = node.domain = _DOMAIN
            own.name = node.op_type = f"{node.op_type}{len(functions)}"
    if not functions:
        return model
    version = max(map(_opset, [model, *functions]))
    model.opset_import.extend([] if _opset(model) else [helper.make_opsetid("", version)])
    model.opset_import.append(own_domain := helper.make_opsetid(_DOMAIN, 1))
    model = to_opset(model, version)
    for function in functions:
        function.opset_import[0].version = version
    model.functions.extend(functions)
    made = onnx.inliner.inline_selected_functions(model, [(_DOMAIN, f.name) for f in functions])
    made.opset_import.remove(own_domain)
    return _tidied(made, before)


def _tidied(model: Any, before: set[str]) -> Any:
    """IREE takes no omitted operand at the end, and no axes or shape that a body computes."""
    for node in _nodes(model.graph):
        while node.input and not node.input[-1]:
            node.input.pop()
        if node.op_type == "Sum" and len(node.input) == 1:
            node.op_type = "Identity"
    return _folded(model, lambda name: name not in before)


def _values(model: Any) -> set[str]:
    return {name for node in model.graph.node for name in node.output}


def _folded(model: Any, is_wanted: Callable[[str], bool]) -> Any:
    while True:  # Each constant may make more shapes known.
        graph = (model := onnx.shape_inference.infer_shapes(model, data_prop=True)).graph
        known, results, nodes = _constants(model), {each.name for each in graph.output}, []
        for node in graph.node:
            outputs = list(filter(None, node.output))
            is_known = all(name in known and is_wanted(name) for name in outputs)
            if is_known and results.isdisjoint(outputs):
                graph.initializer.extend(numpy_helper.from_array(known[n], n) for n in outputs)
            elif node.op_type == "If" and node.input[0] in known and is_wanted(outputs[0]):
                branch = _attributes(node)["then_branch" if known[node.input[0]] else "else_branch"]
                graph.initializer.extend(branch.initializer)
                pairs = zip(branch.output, node.output)  # noqa: B905
                nodes += [*branch.node, *(make_node("Identity", [a.name], [b]) for a, b in pairs)]
            else:
                nodes.append(node)
        if nodes == list(graph.node):
            return model
        _keep_used(graph, nodes)


def _constants(model: Any) -> dict[str, Any]:
    """The small values that are the same for all inputs."""
    from onnx.reference import ReferenceEvaluator

    graph, opsets = model.graph, {each.domain: each.version for each in model.opset_import}
    small = (each for each in graph.initializer if math.prod(each.dims) <= _MOST_ELEMENTS_TO_FOLD)
    known = {each.name: numpy_helper.to_array(each) for each in small if not each.external_data}
    shapes = {each.name: list(each.dims) for each in graph.initializer}
    types = {each.name: each.data_type for each in graph.initializer}
    for each in (*graph.input, *graph.value_info, *graph.output):
        if (tensor := each.type.tensor_type).HasField("shape"):
            dims = [d.dim_value if d.HasField("dim_value") else _OPEN for d in tensor.shape.dim]
            shapes[each.name], types[each.name] = dims, tensor.elem_type
    blank = {name: _zeros(types[name], dims) for name, dims in shapes.items() if _OPEN not in dims}
    for node in graph.node:
        if node.op_type == "Shape" and node.input[0] in shapes:
            ends = map(_attributes(node).get, ("start", "end"))
            known[node.output[0]] = np.array(shapes[node.input[0]], np.int64)[slice(*ends)]
            continue
        at = _READS_NO_VALUES.get(node.op_type)
        given = {n: (blank if i == at else known).get(n) for i, n in enumerate(node.input) if n}
        is_large = any(np.size(blank.get(name, 0)) > _MOST_ELEMENTS_TO_FOLD for name in node.output)
        moved = len(given) if node.op_type == "Concat" else node.op_type in _ONLY_MOVING
        is_open = any(value is None for value in given.values())
        is_open = is_open or any(map(_has_open_size, list(given.values())[moved:]))
        if is_large or is_open or node.op_type.startswith(_NEVER_FOLDED):
            continue
        with contextlib.suppress(Exception):  # ONNX's evaluator lacks the op, or these types.
            values = ReferenceEvaluator(node, opsets=opsets).run(None, given)
            named = zip(node.output, values)  # noqa: B905
            known.update((n, np.asarray(v)) for n, v in named if n and hasattr(v, "dtype"))
    return {name: value for name, value in known.items() if not _has_open_size(value)}


def _has_open_size(value: Any) -> bool:
    return bool(value.dtype == np.int64 and (value == _OPEN).any())


def _zeros(element: int, shape: Any) -> Any:
    return np.broadcast_to(np.zeros((), helper.tensor_dtype_to_np_dtype(element or 1)), shape)


def _keep_used(graph: Any, nodes: list[Any]) -> None:
    """Gives the graph those of the nodes, and leaves it those of its weights, that it uses."""
    used, kept = {each.name for each in (*graph.output, *graph.input)}, []
    for node in reversed(nodes):
        if used.intersection(filter(None, node.output)):
            kept.append(node)
            used.update(n for each in _nodes(onnx.GraphProto(node=[node])) for n in each.input)
    in_order = onnx.GraphProto(node=reversed(kept)).node
    del graph.node[:]
    graph.node.extend(in_order)
    for at in reversed(range(len(graph.initializer))):
        if graph.initializer[at].name not in used:
            del graph.initializer[at]
