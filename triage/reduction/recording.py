"""Records what each value of a program holds, and calls candidates with those values."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from reducers.mlir import functions
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.types import dims_of, shaped
from triage.core.case import Build, Call, Command, Finite, Framework, Reference, Tensor
from triage.execution.frameworks.table import ONNX, framework_of
from triage.execution.references.table import evaluating
from triage.execution.runner import Runner
from triage.execution.runtime.entry import EntryPoint, find_entry, seeded_inputs
from triage.execution.runtime.values import Array, ValueType
from triage.system import process

_MOST_VALUES = 4000
_MOST_ELEMENTS = 1 << 27
_LARGEST_CONSTANT = 1 << 16


@dataclass(frozen=True)
class Recording:
    """What the reference gave, and what the build under test gave, by the values' ids."""

    right: dict[int, Array] = field(default_factory=dict)
    seen: dict[int, Array] = field(default_factory=dict)


def record(
    runner: Runner, command: Command, call: Call, module: Module, entry: EntryPoint, *, both: bool
) -> Recording:
    """Records the reference's values and, with `both`, those of `command` too."""
    function, reference = entry.function, call.reference
    if not reference or len(function.blocks) > 1:
        return Recording()
    block, is_finite = function.blocks[0], isinstance(reference, Finite)
    # As an argument, the identity of a reduction must keep its value. A framework can check what
    # becomes of larger constants too, as they shrink.
    most = _LARGEST_CONSTANT if isinstance(reference, Framework) else None
    constants = [op for op in block.ops if _is_constant(op, most)]
    wanted = [value for op in (*constants, *functions.working_ops(block)) for value in op.results]
    sizing = Build(command, call.flags) if is_finite else reference
    wanted = _recordable(runner, call, module, function, wanted, sizing)
    if not both:
        return Recording(values_of(runner, call, module, function, wanted, reference))
    given = {value for op in constants for value in op.results if not is_finite}
    computed = [value for value in wanted if value not in given]
    sides = [(wanted, reference), (computed, Build(command, call.flags))]
    right, seen = runner.map(lambda own, way: values_of(own, call, module, function, *way), sides)
    return Recording(right, seen) if right or is_finite else Recording()


def _is_constant(op: Op, most_elements: int | None) -> bool:
    """Without `most_elements`, only one of rank 0 counts."""
    shapes = [shaped(value.type) for value in op.results]
    if op.operands or not any(key.endswith("value") for key in op.settings):
        return False
    if "unfoldable" in op.name:  # It stands for an input.
        return True
    return all(each and (not each.dims or each.elements <= (most_elements or 0)) for each in shapes)


def _recordable(
    runner: Runner, call: Call, module: Module, function: Op, values: list[Value], way: Reference
) -> list[Value]:
    """As many of the values as fit in memory. A run that gives only shapes tells the open sizes."""
    types = {v: t for v in values if (t := shaped(v.type)) and ValueType.of(v.type)}
    types, ids = dict(itertools.islice(types.items(), _MOST_VALUES)), functions.fresh_ids(module)
    is_onnx = framework_of(module) is ONNX
    probes = {v: _shape_ops(v, ids, is_onnx) for v, t in types.items() if None in t.dims}

    def with_probes(op: Op) -> list[Op] | None:
        added = [each for value in op.results for each in probes.get(value, ())]
        return [op, *added] if added else None

    probing = function.rewriting(with_probes)
    results = {value: ops[-1].results[0] for value, ops in probes.items()}
    module = module.with_root(module.root.replacing({function: [probing]}))
    shapes = values_of(runner, call, module, probing, [*results.values()], way) if probes else {}
    sizes = (n for each in call.inputs if isinstance(each, Tensor) for n in each.array.shape)
    largest = max(sizes, default=1)
    found, elements = [], 0
    for value, type_ in types.items():
        dims = shapes.get(results.get(value, value).id, [n or largest for n in type_.dims])
        if elements + (size := math.prod(map(int, dims))) <= _MOST_ELEMENTS:
            found.append(value)
            elements += size
    return found


def _shape_ops(value: Value, ids: Iterator[int], is_onnx: bool) -> list[Op]:
    """Ops of the value's own dialect, of which the last gives its shape as a tensor."""
    rank, ops = len(dims_of(value.type)), list[Op]()

    def add(op: str, type_: str, operands: Sequence[Value], **properties: str) -> Value:
        ops.append(Op(op, tuple(operands), (Value(next(ids), type_),), (), properties))
        return ops[-1].results[0]

    if not value.type.startswith("!torch"):
        axes = [add("arith.constant", "index", (), value=f"{n} : index") for n in range(rank)]
        dims = [add("tensor.dim", "index", (value, axis)) for axis in axes]
        sizes = [add("arith.index_cast", "i32", (dim,)) for dim in dims]
        add("tensor.from_elements", f"tensor<{rank}xi32>", sizes)
    elif is_onnx:
        add("torch.operator", f"!torch.vtensor<[{rank}],si64>", (value,), name='"onnx.Shape"')
    else:
        add("torch.aten._shape_as_tensor", f"!torch.vtensor<[{rank}],si64>", (value,))
    return ops


def values_of(
    runner: Runner, call: Call, module: Module, function: Op, wanted: list[Value], way: Reference
) -> dict[int, Array]:
    """What `way` gives these values of a function of one block, by id. Empty if it cannot run."""
    if isinstance(way, Finite) and not way.beside:
        return {}
    end = function.returns[0]
    body = function.replacing({end: [replace(end, operands=tuple(wanted))]}).regions[0]
    root = module.root.replacing({function: [functions.with_body(function, body)]})
    returning = module.with_root(root)
    with process.scratch() as folder:
        returning.write(path := folder / "recording.mlir")
        with evaluating(runner, path, returning, way) as evaluate:
            outputs = evaluate(call).outputs
    return {value.id: array for value, array in zip(wanted, outputs, strict=False)}


def given_values(entry: EntryPoint, inputs: Sequence[Array | None]) -> dict[int, Array]:
    """The inputs of a call, by the ids of the arguments that get them."""
    pairs = zip(entry.function.arguments, inputs, strict=False)
    return {value.id: array for value, array in pairs if array is not None}


def entry_of(candidate: Module, function: str | None) -> EntryPoint | None:
    """The function that is called, which a cut may have put in another's place."""
    return find_entry(candidate, function) or find_entry(candidate, None)


def with_recorded_inputs(candidate: Module, call: Call) -> Call:
    """The call of the candidate's entry point. Arguments that have no record are seeded."""
    if not (entry := entry_of(candidate, call.function)):
        return call
    types = entry.types
    made_up = zip(entry.function.arguments, seeded_inputs(candidate, types), strict=True)
    arrays = (candidate.data.get(value.id, array) for value, array in made_up)
    inputs = tuple(map(ValueType.holding, types, arrays))
    return replace(call, function=entry.function.symbol, inputs=inputs)
