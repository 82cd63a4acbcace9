"""Works out, from what each family of ops demands, which dimensions must change together.

`tensors` are those that an op handles: the first is its source, and the last its result.

Ops are known by what their names suggest, so that new dialects mostly work. Where a verifier
compares the shapes, a wrong guess costs one rejected candidate. Where none does, dimensions that no
rule explains stay as they are.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from reducers.mlir import attributes
from reducers.mlir.functions import all_functions, passed
from reducers.mlir.indices import Indices, access_of
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.shapes import dimensions
from reducers.mlir.shapes.bounds import constrain_access, with_unverified_shapes
from reducers.mlir.shapes.dimensions import Dim, Dimensions, Linear, all_dims, static_dims
from reducers.mlir.types import dims_of

_MIXES_AXES = re.compile(r"matmul|dot|mm\b|gemm|linear|conv(?!ert)|transpose|permute|attention")
_RESHAPES = re.compile(
    r"reshape|expand_shape|collapse_shape|shape_cast|(?<!sub)view|flatten|squeeze"
)
_SLIDES = re.compile(r"conv(?!ert)|pool|pad\b|pad_|pad\dd|reduce_window")
_SLICES = re.compile(r"slice")
_JOINS = re.compile(r"concat|aten\.cat")
_LOOP = re.compile(r"d\d+")
_TERM = re.compile(r"(d\d+)(?: \* (\d+))?")
Pair = tuple[Dim, Dim]
"""The same axis of the source and of the result."""
Producers = Mapping[Value, Op]


def is_elementwise(op: Op, tensors: Sequence[Value]) -> bool:
    """Whether the op's tensors have one shape, and its name does not say that it mixes axes."""
    has_one_shape = len({dims_of(value.type) for value in tensors}) == 1
    return has_one_shape and not _MIXES_AXES.search(_full_name(op))


def is_reshape(op: Op) -> bool:
    return bool(_RESHAPES.search(_full_name(op)))


def dims_by_loop(op: Op) -> dict[str, list[Dim]]:
    """The dimensions that each expression of an op's indexing maps, such as `d0`, indexes."""
    listed = op.get("indexing_maps") or op.get("linalg.memoized_indexing_maps")
    maps = attributes.indexing_maps(listed) or _convolution_maps(op)
    # Results have the last maps, which are those of the outputs.
    results = zip(reversed(op.results), reversed(maps), strict=False)
    found = defaultdict(list)
    for value, expressions in (*zip(op.operands, maps, strict=False), *results):
        for dim, expression in zip(all_dims(value), expressions, strict=False):
            found[expression].append(dim)
    return dict(found)


def _convolution_maps(op: Op) -> list[list[str]]:
    """The indexing maps that the layout of a plain StableHLO convolution stands for."""
    layouts = attributes.convolution_layouts(op.get("dimension_numbers"))
    is_dilated = {*op.integers("lhs_dilation")} - {1}
    if not layouts or is_dilated or op.get("batch_group_count") != "1 : i64":
        return []
    count = len(layouts[0]) - 2
    strides = op.integers("window_strides") or [1] * count
    steps = op.integers("rhs_dilation") or [1] * count
    # With groups, the number of groups follows from the input's channels and the kernel's.
    image = {"b": "d0", "f": "d2" if op.get("feature_group_count") == "1 : i64" else "d3"}
    kernel, result = {"o": "d1", "i": "d2"}, {"b": "d0", "f": "d1"}
    for axis in range(count):
        result[f"{axis}"], kernel[f"{axis}"] = outer, inner = f"d1{axis}", f"d2{axis}"
        image[f"{axis}"] = f"{outer} * {strides[axis]} + {inner} * {steps[axis]}"
    loops = zip((image, kernel, result), layouts, strict=True)
    return [[names[role] for role in layout] for names, layout in loops]


def constrain_loops(found: Dimensions, loops: dict[str, list[Dim]], open_ids: set[int]) -> None:
    """Ties the dimensions that one loop indexes. A sum such as d0 + d1 follows its loops.

    Those in any other expression stay. So do those that a dynamic dimension equals, unless it is
    of a value in `open_ids`.
    """
    static = {name: [dim for dim in dims if dim in found.sizes] for name, dims in loops.items()}
    for expression, dims in static.items():
        found.tie(dims)
        if any(dim not in dims and dim.value_id not in open_ids for dim in loops[expression]):
            found.fix(dims)
        terms = [_TERM.fullmatch(term) for term in expression.split(" + ")]
        sized = [(static[t[1]][0], int(t[2] or 1)) for t in terms if t and static.get(t[1])]
        is_open = all(dim.value_id in open_ids for dim in loops[expression]) and not dims
        # A window of any size, with a result of any size, fits any image.
        summed = [dim for term in terms if term for dim in loops.get(term[1], ())]
        is_open |= all(terms) and not sized and any(d.value_id in open_ids for d in summed)
        if _LOOP.fullmatch(expression) or is_open:
            continue
        if dims and len(sized) == len(terms):
            found.relate(Linear(dims[0], sized))
        else:
            found.fix(dims)
            for loop in _LOOP.findall(expression):
                found.fix(static.get(loop, ()))


def corresponding_axes(op: Op, tensors: Sequence[Value]) -> list[list[Dim]]:
    """The axes that a transpose or a reduction carries over, from its sources to its results."""
    if not tensors:
        return []
    rank = len(dims_of(tensors[0].type))
    reduced = op.integers("dimensions") or op.integers("reduction_dims")
    if order := op.integers("permutation"):
        sources, others = tensors[:1], tensors[1:]
    elif reduced and "reduc" in op.name:
        order = [axis for axis in range(rank) if axis not in reduced]
        sources = [value for value in tensors if len(dims_of(value.type)) == rank]
        others = [value for value in tensors if len(dims_of(value.type)) == len(order)]
    else:
        return []
    return [
        [Dim(value.id, axis) for value in sources]
        + [Dim(value.id, order.index(axis)) for value in others if axis in order]
        for axis in range(rank)
    ]


def constrain_by_name(found: Dimensions, op: Op, tensors: Sequence[Value]) -> bool:
    """Adds the constraints that the op's name suggests, or gives False if no rule explains it."""
    if not op.results:
        return False
    name, source, result = _full_name(op), tensors[0], tensors[-1]
    if is_reshape(op):
        return _constrain_reshape(found, source, result)
    if "insert_strided_slice" in name or "update_slice" in name:
        # Writing a slice demands the same as reading it.
        whole, part = (result, source) if "insert" in name else (source, tensors[1])
        found.tie_same_axes(static_dims(*(value for value in tensors if value != part)))
        source, result = whole, part
    if len(dims_of(source.type)) != len(dims_of(result.type)):
        return False
    kept, changed = _compare_axes(found, source, result)
    if _SLIDES.search(name):
        _constrain_sliding(found, op, tensors, changed)
    elif op.name.endswith(".fft") and len(changed) == 1:  # Of n reals, n / 2 + 1 frequencies.
        signal, spectrum = sorted(changed[0], key=found.sizes.__getitem__, reverse=True)
        _constrain_slice(found, kept, [])
        found.relate(Linear(signal, [(spectrum, 2)]))
    elif _SLICES.search(name) and op.dialect != "torch":
        _constrain_slice(found, kept, changed)
    elif _JOINS.search(name) and len(changed) == 1:
        _constrain_join(found, tensors, total=changed[0][1])
    else:
        return False
    return True


def _full_name(op: Op) -> str:
    """The op's name, with that of the ONNX op that it may stand for."""
    return f"{op.name} {op.get('name') or ''}".replace('"', "").lower()


def _compare_axes(found: Dimensions, source: Value, result: Value) -> tuple[list[Pair], list[Pair]]:
    """Of the axes that are static in both, those that keep their size and those that do not."""
    pairs = [(dim, Dim(result.id, dim.axis)) for dim in static_dims(source)]
    kept = [pair for pair in pairs if found.sizes[pair[0]] == found.sizes.get(pair[1])]
    return kept, [pair for pair in pairs if pair not in kept and pair[1] in found.sizes]


def _constrain_reshape(found: Dimensions, source: Value, result: Value) -> bool:
    """Pairs the shortest runs of dimensions that hold equally many elements."""
    left = [dim for dim in static_dims(source) if found.sizes[dim] > 1]
    right = [dim for dim in static_dims(result) if found.sizes[dim] > 1]
    while left and right:
        left_run, right_run = [left.pop(0)], list[Dim]()
        while excess := found.elements(left_run) - found.elements(right_run):
            run, rest = (right_run, right) if excess > 0 else (left_run, left)
            if not rest:
                return False
            run.append(rest.pop(0))
        found.relate(dimensions.Product(tuple(left_run), tuple(right_run)))
    return True


def _constrain_slice(found: Dimensions, kept: list[Pair], changed: list[Pair]) -> None:
    for whole, part in changed:
        found.relate(dimensions.Within(part, whole))
    for pair in kept:
        found.tie(pair)


def _constrain_join(found: Dimensions, tensors: Sequence[Value], total: Dim) -> None:
    found.tie_same_axes(dim for dim in static_dims(*tensors) if dim.axis != total.axis)
    parts = [Dim(value.id, total.axis) for value in tensors[:-1]]
    if all(part in found.sizes for part in parts):
        found.relate(Linear(total, [(part, 1) for part in parts]))


def _constrain_sliding(
    found: Dimensions, op: Op, tensors: Sequence[Value], changed: list[Pair]
) -> None:
    """Convolutions, pools and pads. Their layouts differ, so axes are told apart by size."""
    source, result = tensors[0], tensors[-1]
    outputs = [value for value in tensors[1:] if value.type == result.type]
    windows = [value for value in tensors[1:] if value not in outputs]
    kernels = windows if "conv" in _full_name(op) else []
    # A kernel has both the input's and the output's number of channels.
    channels = found.sizes_of(*kernels)
    spatial = [pair for pair in changed if not {found.sizes[dim] for dim in pair} <= channels]
    sliding = {dim for pair in spatial for dim in pair}
    found.tie_same_axes(static_dims(*outputs))
    found.tie_same_sizes(dim for dim in static_dims(source, *kernels, result) if dim not in sliding)
    # What a window does not share with the source or the result is its own extent.
    shared = found.sizes_of(source, result)
    found.fix(dim for dim in static_dims(*windows) if found.sizes[dim] not in shared)
    for pair in spatial:
        before, after = (found.sizes[dim] for dim in pair)
        # Rounded down rather than up, since the window's extent also makes the result smaller.
        stride = 1 if "pad" in _full_name(op) else max(round(before / after - 0.25), 1)
        if op.dialect == "torch":  # Reflecting and wrapping need more input than padding.
            found.relate(dimensions.AtLeast(pair[0], (after - before) // 2 + 1))
        found.relate(Linear(pair[0], [(pair[1], stride)]))


def infer(module: Module) -> Dimensions:
    """The dimensions of all values, with the constraints that the ops put on them."""
    root, indices = module.root, Indices(module)
    found = Dimensions(root.defined())
    found.fix(static_dims(*with_unverified_shapes(root, indices)))
    for values in passed_together(root):
        found.tie_same_axes(static_dims(*values))
    for op in root.walk():
        if op.is_function or op.is_terminator or op.callee:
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
        yield from zip(*(end.operands for end in function.returns), strict=False)
    for op in root.walk():
        if called := defined.get(op.callee):
            yield from zip(op.operands, called.arguments, strict=False)
            for end in called.returns:
                yield from zip(op.results, end.operands, strict=False)
        for region in op.regions:
            yield from ([branch.operands[at], value] for branch, at, value in passed(region))


def _constrain(found: Dimensions, op: Op, tensors: Sequence[Value], indices: Indices) -> None:
    dims = static_dims(*tensors)
    if lists_its_elements(op):
        found.fix(dims)
    elif access := access_of(op):
        constrain_access(found, op, access, indices)
    elif loops := dims_by_loop(op):
        constrain_loops(found, loops, {value.id for value in (*indices.free, *op.results)})
    elif is_elementwise(op, tensors):
        found.tie_same_axes(dims)
    elif len(tensors) > 1 and not constrain_by_name(found, op, tensors):
        found.tie_same_sizes(dims)
        given = found.sizes_of(*(value for value in tensors if value not in op.results))
        makes_a_size = not found.sizes_of(*tensors) <= given | {1}
        if op.name == "flow.tensor.reshape" or (op.dialect == "torch" and makes_a_size):
            found.fix(dims)  # No verifier would reject a wrong guess.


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
            single = re.findall(r"^(\d+) : i64", constant)
            numbers.update(attributes.integers(constant) or map(int, single))
    return numbers - {1}


def lists_its_elements(op: Op) -> bool:
    """Whether the op is a constant whose literal fits one shape only."""
    constants = filter(None, map(attributes.elements, _constants(op)))
    return not all(attributes.fits_any_shape(literal) for literal, _ in constants)


def _holds_settings(value: Value, producers: Producers) -> bool:
    """Whether it is a short constant list of integers, such as axes, pads or a shape."""
    return value in producers and any(map(attributes.integers, _constants(producers[value])))


def _is_list(value: Value) -> bool:
    return value.type.startswith("!torch.list")


def _constants(op: Op) -> list[str]:
    return [text for key, text in op.settings.items() if key.endswith(("value", "values"))]
