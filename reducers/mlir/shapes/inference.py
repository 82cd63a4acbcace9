"""Works out, from how ops use them, which dimensions must change together.

Ops are known by what their names suggest, so that new dialects mostly work. A wrong guess costs
one rejected candidate, except in torch, whose shapes nothing verifies: there, dimensions that no
rule explains stay as they are.
"""

import re
from collections.abc import Mapping, Sequence

from reducers.mlir.attributes import elements, indexing_maps, integers, is_splat
from reducers.mlir.functions import is_function
from reducers.mlir.ir import Op, Value
from reducers.mlir.shapes import rules
from reducers.mlir.shapes.dimensions import Dimensions, static_dims
from reducers.mlir.types import dims_of

Producers = Mapping[Value, Op]


def infer(root: Op) -> Dimensions:
    """The dimensions of all values in `root`, with the constraints that its ops put on them."""
    found = Dimensions(root.defined())
    producers = root.producers()
    for op in root.walk():
        if is_function(op) or op.is_terminator:
            continue
        tensors = _tensors(op, producers)
        if op.dialect == "torch":
            _fix_what_settings_repeat(found, op, tensors, producers)
        _constrain(found, op, tensors)
    return found


def _constrain(found: Dimensions, op: Op, tensors: Sequence[Value]) -> None:
    dims = static_dims(*tensors)
    if _lists_its_elements(op):
        found.fix(dims)
    elif maps := indexing_maps(op.get("indexing_maps")):
        rules.constrain_by_maps(found, op, maps)
    elif rules.is_elementwise(op, tensors):
        found.tie_same_axes(dims)
    elif len(tensors) > 1 and not rules.constrain_by_name(found, op, tensors):
        found.tie_same_sizes(dims)
        if op.dialect == "torch" and _makes_a_new_size(found, op, tensors):
            found.fix(dims)


def _tensors(op: Op, producers: Producers) -> list[Value]:
    """Operands first and results last, with lists opened, less those that only hold settings."""
    if op.results and _is_list(op.results[0]):
        return []
    values: list[Value] = []
    for operand in op.operands:
        if _is_list(operand) and operand in producers:
            values += producers[operand].operands
        elif not (op.dialect == "torch" and _holds_settings(operand, producers)):
            values.append(operand)
    for block in op.blocks:
        yielded = block.ops[-1].operands if block.ops else ()
        values += (*block.arguments, *yielded)
    return [value for value in (*values, *op.results) if dims_of(value.type)]


def _fix_what_settings_repeat(
    found: Dimensions, op: Op, tensors: Sequence[Value], producers: Producers
) -> None:
    """Torch and ONNX give sizes in constant operands, which would not follow a change."""
    numbers = _numbers_given_to(op, producers)
    found.fix(dim for dim in static_dims(*tensors) if found.sizes[dim] in numbers)
    found.fix(static_dims(*(value for value in op.operands if _holds_settings(value, producers))))


def _numbers_given_to(op: Op, producers: Producers) -> set[int]:
    numbers = {int(n) for text in op.settings.values() for n in re.findall(r"(\d+) : si64", text)}
    for producer in filter(None, map(producers.get, op.operands)):
        if producer.name == "torch.prim.ListConstruct":
            numbers |= _numbers_given_to(producer, producers)
        for constant in _constants(producer):
            numbers.update(integers(constant) or map(int, re.findall(r"^(\d+) : i64", constant)))
    return numbers - {1}


def _makes_a_new_size(found: Dimensions, op: Op, tensors: Sequence[Value]) -> bool:
    given = found.sizes_of(*(value for value in tensors if value not in op.results))
    return not found.sizes_of(*tensors) <= given | {1}


def _lists_its_elements(op: Op) -> bool:
    return any(not is_splat(literal) for literal, _ in filter(None, map(elements, _constants(op))))


def _holds_settings(value: Value, producers: Producers) -> bool:
    """Whether it is a short constant list of integers, such as axes, pads or a shape."""
    return value in producers and any(map(integers, _constants(producers[value])))


def _is_list(value: Value) -> bool:
    return value.type.startswith("!torch.list")


def _constants(op: Op) -> list[str]:
    return [text for key, text in op.settings.items() if key.endswith(("value", "values"))]
