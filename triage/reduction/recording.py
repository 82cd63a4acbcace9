"""Records what each value of a program holds, and calls candidates with those values."""

from dataclasses import dataclass, field, replace

from reducers.mlir import functions
from reducers.mlir.cut import working_ops
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.types import shaped
from triage.core.call import Build, Call, Finite, Framework, Reference
from triage.core.command import Command
from triage.execution.references.table import evaluating
from triage.execution.runner import Runner
from triage.execution.runtime.entry import Entry, find_entry, seeded_inputs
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
    runner: Runner, command: Command, call: Call, module: Module, entry: Entry, *, both: bool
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
    wanted = _recordable([*constants, *working_ops(block)])
    if not both:
        return Recording(_values(runner, call, module, function, wanted, reference))
    given = {value for op in constants for value in op.results if not is_finite}
    computed = [value for value in wanted if value not in given]
    sides = [(wanted, reference), (computed, Build(command, call.flags))]
    right, seen = runner.map(lambda own, side: _values(own, call, module, function, *side), sides)
    return Recording(right, seen) if right or is_finite else Recording()


def _is_constant(op: Op, most_elements: int | None) -> bool:
    """Without `most_elements`, only one of rank 0 counts."""
    shapes = [shaped(value.type) for value in op.results]
    if op.operands or not any(key.endswith("value") for key in op.settings):
        return False
    if "unfoldable" in op.name:  # It stands for an input.
        return True
    return all(each and (not each.dims or each.elements <= (most_elements or 0)) for each in shapes)


def _recordable(ops: list[Op]) -> list[Value]:
    found, elements = [], 0
    for value in (value for op in ops for value in op.results):
        shape = shaped(value.type)
        if shape and ValueType.of(value.type) and elements + shape.elements <= _MOST_ELEMENTS:
            found.append(value)
            elements += shape.elements
    return found[:_MOST_VALUES]


def _values(
    runner: Runner, call: Call, module: Module, function: Op, wanted: list[Value], way: Reference
) -> dict[int, Array]:
    if isinstance(way, Finite) and not way.beside:
        return {}
    end = functions.returns(function)[0]
    body = function.replacing({end: [replace(end, operands=tuple(wanted))]}).regions[0]
    telling = module.with_root(
        module.root.replacing({function: [functions.with_body(function, body)]})
    )
    with process.scratch() as folder:
        telling.write(path := folder / "recording.mlir")
        with evaluating(runner, path, telling, way) as evaluate:
            outputs = evaluate(call).outputs
    return {value.id: array for value, array in zip(wanted, outputs, strict=False)}


def entry_of(candidate: Module, function: str | None) -> Entry | None:
    """The function that is called, which a cut may have put in another's place."""
    return find_entry(candidate, function) or find_entry(candidate, None)


def with_recorded_inputs(candidate: Module, call: Call) -> Call:
    """The call of the candidate's entry point. Arguments that have no record are seeded."""
    if not (entry := entry_of(candidate, call.function)):
        return call
    types = [type_ for type_ in entry.arguments if type_]
    made_up = zip(functions.arguments(entry.function), seeded_inputs(candidate, types), strict=True)
    arrays = (candidate.data.get(value.id, array) for value, array in made_up)
    inputs = tuple(map(ValueType.holding, types, arrays))
    return replace(call, function=entry.function.symbol, inputs=inputs)
