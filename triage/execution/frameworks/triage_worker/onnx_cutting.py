"""Builds a new ONNX model of some nodes of another, from only the fields that give it meaning."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

from . import import_onnx
from .anonymizing import Anonymizer

# Any other field is metadata, whatever a later ONNX may add.
_MEANING = frozenset(
    """ir_version opset_import version graph functions node initializer sparse_initializer input
    output value_info name op_type domain overload attribute attribute_proto ref_attr_name type f i
    s t g tp floats ints strings tensors graphs type_protos sparse_tensor sparse_tensors values
    indices dims tensor_type sparse_tensor_type sequence_type map_type optional_type elem_type
    key_type value_type shape dim dim_value dim_param""".split()  # noqa: SIM905
)
_MOST_BYTES_OF_A_HUGE_MODELS_PART = 64 << 20
_FROM_SCHEMAS = ("op_type", "domain", "attribute", "ref_attr_name")


def from_text(text: str, suffix: str, target: str) -> None:
    """Saves a model that is written in the text format with this suffix."""
    format_ = onnx.serialization.registry.get_format_from_file_extension(suffix)
    onnx.save(onnx.load_model_from_string(text, format_), target)


def describe(file: str) -> dict[str, object]:
    """Checks a model, and gives the number of its nodes and the other files that it needs."""
    checked = import_onnx.load(file)[0]
    for entry in (each for t in import_onnx.external_tensors(checked) for each in t.external_data):
        entry.value = "#" if entry.key == "location" else entry.value  # It then opens no file.
    try:
        onnx.checker.check_model(checked)
    except onnx.checker.ValidationError:  # onnxruntime's optimizer writes ops that ONNX lacks.
        onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"])
    return {"nodes": len(checked.graph.node), "files": external_files(file)}


def external_files(file: str) -> list[str]:
    """The files that a model takes data from, wherever in it they are named. None is opened."""
    model = onnx.load(file, format="protobuf", load_external_data=False)
    entries = (entry for tensor in _all(onnx.TensorProto, model) for entry in tensor.external_data)
    return sorted({entry.value for entry in entries if entry.key == "location"})


def cut(file: str, kept: Sequence[int], dropped: Sequence[str], target: str) -> dict[str, object]:
    """Saves a valid model of these nodes, in one file, without the private items `dropped`."""
    (model, folder), anonymizer = import_onnx.load(file), Anonymizer(dropped)
    is_huge = import_onnx.size_of(model) > onnx.checker.MAXIMUM_PROTOBUF
    if len(kept) < len(model.graph.node):
        model.graph.CopyFrom(_subgraph(model, kept))
    if is_huge and import_onnx.size_of(model) > _MOST_BYTES_OF_A_HUGE_MODELS_PART:
        _make_external_weights_inputs(model.graph)
    onnx.load_external_data_for_model(model, folder)
    called = [model.graph]
    for caller in called:  # It grows as callees are found.
        ops = {(node.domain, node.op_type) for node in _all(onnx.NodeProto, caller)}
        called += [f for f in model.functions if (f.domain, f.name) in ops and f not in called]
    for unused in [function for function in model.functions if function not in called]:
        model.functions.remove(unused)
    onnx.checker.check_model(part := _rebuilt(model, anonymizer))
    onnx.save(part, target)
    return {"nodes": len(kept), "private": list(anonymizer.kept)}


def names_read(node: Any) -> Iterator[str]:
    """The names that a node uses, in its subgraphs too."""
    yield from node.input
    for inner in (inner for attribute in node.attribute for inner in attribute.g.node):
        yield from names_read(inner)


def _make_external_weights_inputs(graph: Any) -> None:
    inputs = {each.name for each in graph.input}
    for weight in [each for each in graph.initializer if each.external_data]:
        if weight.name not in inputs:
            typed = helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims)
            graph.input.append(typed)
        graph.initializer.remove(weight)


def _subgraph(model: Any, kept: Sequence[int]) -> Any:
    """What the other nodes gave these becomes inputs."""
    graph, typed = model.graph, onnx.shape_inference.infer_shapes(model).graph
    types = {each.name: each for each in (*typed.input, *typed.value_info, *typed.output)}
    nodes = [graph.node[index] for index in kept]
    used = dict.fromkeys(name for node in nodes for name in names_read(node))
    made = [name for node in nodes for name in node.output if name]
    weights = [tensor for tensor in graph.initializer if tensor.name in used]
    given = {*made, *(tensor.name for tensor in weights)}
    return helper.make_graph(
        nodes,
        graph.name,
        [types[name] for name in used if name in types and name not in given],
        [types[name] for name in made if name in types and name not in used],
        weights,
        sparse_initializer=[each for each in graph.sparse_initializer if each.values.name in used],
    )


def _rebuilt(message: Any, anonymizer: Anonymizer) -> Any:
    if isinstance(message, onnx.TensorProto):
        return _tensor(message, anonymizer)
    is_attribute = isinstance(message, onnx.AttributeProto)
    is_declared = is_attribute and message.name in _public_names()

    def copied(field: str, value: Any) -> Any:
        if field == "indices":  # They must stay in order, so only their name changes.
            return numpy_helper.from_array(numpy_helper.to_array(value))
        if hasattr(value, "ListFields"):
            return _rebuilt(value, anonymizer)
        if isinstance(value, bytes):
            is_mode = is_declared and (field == "s" or message.name == "activations")
            return value if is_mode else anonymizer.name(value.decode("latin-1")).encode("latin-1")
        names_an_op = field in _FROM_SCHEMAS or isinstance(message, onnx.FunctionProto)
        is_public = (names_an_op or is_attribute) and value in _public_names()
        return anonymizer.name(value) if isinstance(value, str) and not is_public else value

    fields: dict[str, Any] = {}
    for descriptor, value in message.ListFields():
        if (field := descriptor.name) not in _MEANING:
            fields |= {field: value} if anonymizer.keeps("metadata") else {}
        elif field == "floats":
            fields[field] = anonymizer.values("weight", np.array(value, np.float32)).tolist()
        elif hasattr(value, "extend"):
            fields[field] = [copied(field, each) for each in value]
        else:
            fields[field] = copied(field, value)
    return type(message)(**fields)


def _tensor(tensor: Any, anonymizer: Anonymizer) -> Any:
    name, array = anonymizer.name(tensor.name), numpy_helper.to_array(tensor)
    if array.dtype == object:
        return numpy_helper.from_array(np.vectorize(anonymizer.name, [object])(array), name)
    return numpy_helper.from_array(anonymizer.values("weight", array), name)


def _all(type_: type, message: Any) -> Iterator[Any]:
    """The messages of this type in `message`, at any depth."""
    if isinstance(message, type_):
        yield message
    if not isinstance(message, onnx.TensorProto):  # Listing its fields would copy its data.
        for descriptor, value in message.ListFields():
            inner = value if hasattr(value, "extend") else [value]
            for each in inner if descriptor.message_type else ():
                yield from _all(type_, each)


@functools.cache
def _public_names() -> frozenset[str]:
    """The domains, ops and attributes that ONNX or onnxruntime defines."""
    schemas = (*onnx.defs.get_all_schemas_with_history(), *get_all_operator_schema())
    return frozenset({"ai.onnx"}.union(*((s.domain, s.name, *s.attributes) for s in schemas)))
