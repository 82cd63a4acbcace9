"""Records what each value of a program holds, by having the program return them all."""

from dataclasses import dataclass, replace

import numpy as np

from reducers.mlir import functions
from reducers.mlir.cut import working_ops
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.types import shaped
from triage import process
from triage.execution import compiled_reference
from triage.folder.record import REDUCED
from triage.model.case import Case, Reference
from triage.runner import Runner
from triage.runtime.comparison import differing
from triage.runtime.entry import Entry, find_entry
from triage.runtime.values import Array, ValueType

_MOST_VALUES = 4000
_MOST_ELEMENTS = 1 << 27


@dataclass(frozen=True)
class Recording:
    """`data` is by value id. `first_wrong` gave a wrong result from right operands."""

    data: dict[int, Array]
    first_wrong: Op | None = None


def record(runner: Runner, case: Case, module: Module, entry: Entry, *, aim: bool) -> Recording:
    """The reference's values; with `aim`, compared with those of the case itself."""
    function = entry.function
    if not case.reference or not case.run or len(function.blocks) > 1:
        return Recording({})
    wanted = _recordable(function)
    right = _values(runner, case, module, function, wanted, case.reference)
    own = Reference(case.compile, case.run)
    seen = _values(runner, case, module, function, wanted, own) if aim and right else {}
    wrong = {id_ for id_ in seen if np.any(differing(seen[id_], right[id_], runner.tolerance))}
    culprits = (op for op in function.blocks[0].ops if any(v.id in wrong for v in op.results))
    return Recording(right, next(culprits, None))


def _recordable(function: Op) -> list[Value]:
    block, found, elements = function.blocks[0], [], 0
    # As an argument, the identity of a reduction must keep its value.
    scalars = [op for op in block.ops if op.get("value") and not op.operands and _is_rank_0(op)]
    for value in (value for op in (*scalars, *working_ops(block)) for value in op.results):
        shape = shaped(value.type)
        if shape and ValueType.of(value.type) and elements + shape.elements <= _MOST_ELEMENTS:
            found.append(value)
            elements += shape.elements
    return found[:_MOST_VALUES]


def _is_rank_0(op: Op) -> bool:
    return all((shape := shaped(value.type)) and not shape.dims for value in op.results)


def _values(
    runner: Runner, case: Case, module: Module, function: Op, wanted: list[Value], way: Reference
) -> dict[int, Array]:
    assert case.run
    end = functions.returns(function)[0]
    body = function.replacing({end: [replace(end, operands=tuple(wanted))]}).regions[0]
    telling = module.with_root(
        module.root.replacing({function: [functions.with_body(function, body)]})
    )
    with process.scratch() as folder:
        telling.write(folder / REDUCED)
        with compiled_reference(runner, folder / REDUCED, way) as call:
            outputs = call(case.run, find_entry(telling, function.symbol)).outputs
    return {value.id: array for value, array in zip(wanted, outputs, strict=False)}
