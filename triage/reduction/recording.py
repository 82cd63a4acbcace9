"""Records what each value of a program holds, by having the program return them all."""

from dataclasses import dataclass, replace

from reducers.mlir import functions
from reducers.mlir.cut import working_ops
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.types import shaped
from triage import process
from triage.model.call import Build, Call, Reference
from triage.model.command import Command
from triage.references.table import evaluating
from triage.runner import Runner
from triage.runtime.comparison import Comparison
from triage.runtime.entry import Entry
from triage.runtime.values import Array, ValueType

_MOST_VALUES = 4000
_MOST_ELEMENTS = 1 << 27


@dataclass(frozen=True)
class Recording:
    """The right values, by their ids. `first_wrong` gave a wrong result from right operands."""

    data: dict[int, Array]
    first_wrong: Op | None = None


def record(
    runner: Runner, command: Command, call: Call, module: Module, entry: Entry, *, aim: bool
) -> Recording:
    """Records the reference's values. With `aim`, they are compared with those of `command`."""
    function = entry.function
    if not call.reference or len(function.blocks) > 1:
        return Recording({})
    wanted = _recordable(function)
    right = _values(runner, call, module, function, wanted, call.reference)
    own = Build(command, call.flags)
    seen = _values(runner, call, module, function, wanted, own) if aim and right else {}
    compared = {id_: Comparison(0, seen[id_], right[id_], runner.tolerance) for id_ in seen}
    wrong = {id_ for id_, each in compared.items() if each.wrong().any()}
    culprits = (op for op in function.blocks[0].ops if any(v.id in wrong for v in op.results))
    return Recording(right, next(culprits, None))


def _recordable(function: Op) -> list[Value]:
    block, found, elements = function.blocks[0], [], 0
    # As an argument, the identity of a reduction must keep its value.
    scalars = [op for op in block.ops if op.get("value") and not op.operands and _is_rank_0(op)]
    scalars += [op for op in block.ops if "unfoldable" in op.name and op not in scalars]
    for value in (value for op in (*scalars, *working_ops(block)) for value in op.results):
        shape = shaped(value.type)
        if shape and ValueType.of(value.type) and elements + shape.elements <= _MOST_ELEMENTS:
            found.append(value)
            elements += shape.elements
    return found[:_MOST_VALUES]


def _is_rank_0(op: Op) -> bool:
    return all((shape := shaped(value.type)) and not shape.dims for value in op.results)


def _values(
    runner: Runner, call: Call, module: Module, function: Op, wanted: list[Value], way: Reference
) -> dict[int, Array]:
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
