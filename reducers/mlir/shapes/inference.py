"""Works out, from how ops use them, which dimensions must change together.

Ops are known by what their names suggest, so that new dialects mostly work. Where a verifier
compares the shapes, a wrong guess costs one rejected candidate. Where none does, dimensions that no
rule explains stay as they are.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from reducers.mlir.accesses import access_of
from reducers.mlir.attributes import elements, fits_any_shape, integers
from reducers.mlir.functions import all_functions, arguments, callee, is_function, returns
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.shapes import rules
from reducers.mlir.shapes.bounds import constrain_access, with_unverified_shapes
from reducers.mlir.shapes.dimensions import Dimensions, static_dims
from reducers.mlir.types import dims_of

Producers = Mapping[Value, Op]


def infer(module: Module) -> Dimensions:
    """The dimensions of all values, with the constraints that the ops put on them."""
    root, indices = module.root, Indices(module)
    found = Dimensions(root.defined())
    found.fix(static_dims(*with_unverified_shapes(root, indices)))
    for values in passed_together(root):
        found.tie_same_axes(static_dims(*values))
    for op in root.walk():
        if is_function(op) or op.is_terminator or callee(op):
            continue
        tensors = tensors_of(op, indices.producers)
        if op.dialect == "torch":
            _fix_what_settings_repeat(found, op, tensors, indices.producers)
        _constrain(found, op, tensors, indices)
    return found


def passed_together(root: Op) -> Iterator[Sequence[Value]]:
    """Values that have one type because a call, a return or a branch passes one as the other."""
    defined = {function.symbol: function for function in all_functions(root)}
    for function in defined.values():
        yield from zip(*(end.operands for end in returns(function)), strict=False)
    for op in root.walk():
        if called := defined.get(callee(op)):
            yield from zip(op.operands, arguments(called), strict=False)
            for end in returns(called):
                yield from zip(op.results, end.operands, strict=False)
        blocks = {block.label: block for block in op.blocks}
        for branch in (inner for inner in op.children() if inner.successors):
            taken = [value for label in branch.successors for value in blocks[label].arguments]
            yield from zip(reversed(branch.operands), reversed(taken), strict=False)


def _constrain(found: Dimensions, op: Op, tensors: Sequence[Value], indices: Indices) -> None:
    dims = static_dims(*tensors)
    if lists_its_elements(op):
        found.fix(dims)
    elif access := access_of(op):
        constrain_access(found, op, access, indices)
    elif loops := rules.dims_by_loop(op):
        rules.constrain_loops(found, loops, {value.id for value in (*indices.free, *op.results)})
    elif rules.is_elementwise(op, tensors):
        found.tie_same_axes(dims)
    elif len(tensors) > 1 and not rules.constrain_by_name(found, op, tensors):
        found.tie_same_sizes(dims)
        is_unverified_reshape = op.name == "flow.tensor.reshape"
        if is_unverified_reshape or (
            op.dialect == "torch" and _makes_a_new_size(found, op, tensors)
        ):
            found.fix(dims)


def tensors_of(op: Op, producers: Producers) -> list[Value]:
    """The shaped values that an op handles, operands first, less those that only hold settings."""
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


def lists_its_elements(op: Op) -> bool:
    """Whether the op is a constant whose literal fits one shape only."""
    constants = filter(None, map(elements, _constants(op)))
    return not all(fits_any_shape(literal) for literal, _ in constants)


def _holds_settings(value: Value, producers: Producers) -> bool:
    """Whether it is a short constant list of integers, such as axes, pads or a shape."""
    return value in producers and any(map(integers, _constants(producers[value])))


def _is_list(value: Value) -> bool:
    return value.type.startswith("!torch.list")


def _constants(op: Op) -> list[str]:
    return [text for key, text in op.settings.items() if key.endswith(("value", "values"))]
