"""Asks a framework whether a program of its ops is valid, and which shapes its values have."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from reducers.mlir import functions
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.passes.inline import without_calls
from triage.execution.frameworks.graphs import graph_of
from triage.execution.frameworks.worker import RefusedError, Worker
from triage.execution.runtime.entry import nearby_sizes, public_functions, shapes_at
from triage.execution.runtime.values import Array, ValueType

# Ones suit sizes and scales, and zeros indices. Any one way to run a program will do.
_FILLS = (1, 0)
_DYNAMIC_SIZES = (1, 64)

_Typed = list[tuple[Value, str, Sequence[int]]]


def objection(worker: Worker, module: Module, recorded: Mapping[int, Array]) -> str | None:
    """Why the framework does not accept the program with the types that it declares, if so.

    `recorded` has values to try first, for the arguments whose shapes they still fit.
    """
    module = without_calls(module)
    if not (entries := public_functions(module)):
        return "it has no public function"
    for function in entries:
        if not functions.returned(function):
            return "it has no results"
        complaints = []
        for inputs in _inputs_to_try(module, function, recorded):
            try:
                typed = _typed(worker, module, function, inputs)
            except RefusedError as error:
                complaints.append(str(error))
                continue
            if not (mismatch := next(_mismatches(typed), None)):
                break
            complaints.append(mismatch)
        else:
            return complaints[0]
    return None


def true_shapes(worker: Worker, module: Module) -> dict[int, Sequence[int]] | None:
    """The shape that the framework gives each value, by its id. None if it rejects the program."""
    for function in public_functions(module)[:1]:
        for inputs in _inputs_to_try(module, function, {}):
            with contextlib.suppress(RefusedError):
                typed = _typed(worker, module, function, inputs)
                return {value.id: shape for value, _, shape in typed}
    return None


def export(worker: Worker, module: Module, target: Path) -> Path | None:
    """Writes the program in the framework's own format. None if that cannot be done."""
    try:
        worker.ask("export", graph_of(module, None), str(target))
    except (RefusedError, ValueError):
        return None
    return target


def _typed(worker: Worker, module: Module, function: Op, inputs: Sequence[Array]) -> _Typed:
    computed = (value for op in function.children() if op.operands for value in op.results)
    tensors = [
        value
        for value in dict.fromkeys([*computed, *functions.returned(function)])
        if "tensor<" in value.type and ValueType.of(value.type)
    ]
    try:
        graph = graph_of(module, function.symbol, tensors, with_weights=False)
        found = worker.ask("result_types", graph, inputs)
    except ValueError as error:
        raise RefusedError(str(error)) from error
    return [(value, dtype, shape) for value, (dtype, shape) in zip(tensors, found, strict=True)]


def _mismatches(typed: _Typed) -> Iterator[str]:
    for value, dtype, shape in typed:
        declared = ValueType.of(value.type)
        if not (declared and declared.takes(shape) and declared.dtype.name == dtype):
            yield f"a value that is declared {value.type} comes out as {dtype}{list(shape)}"


def _inputs_to_try(
    module: Module, function: Op, recorded: Mapping[int, Array]
) -> Iterator[list[Array]]:
    """The recorded values, and made-up ones for the arguments that have none."""
    arguments = [(value, ValueType.of(value.type)) for value in functions.arguments(function)]
    made_up = [type_ for value, type_ in arguments if type_ and value.id not in module.data]
    is_dynamic = any(None in (type_.dims or ()) for type_ in made_up)
    has_integers = any(type_.is_integer for type_ in made_up)

    def array(value: Value, type_: ValueType, fill: int, size: int) -> Array:
        if value.id in module.data:
            return type_.holding(module.data[value.id]).array
        return np.broadcast_to(np.array(fill, type_.dtype), shapes_at([type_], [size])[0])

    if recorded:
        known = ((v, t, recorded.get(v.id)) for v, t in arguments if t)
        yield [
            t.holding(each).array if each is not None and t.takes(each.shape) else array(v, t, 1, 1)
            for v, t, each in known
        ]
    usual = [[size] * len(arguments) for size in _DYNAMIC_SIZES[: 1 + is_dynamic]]
    for sizes in (*usual, *(nearby_sizes(function) if is_dynamic else ())):
        for fill in _FILLS[: 1 + has_integers]:
            yield [array(v, t, fill, n) for (v, t), n in zip(arguments, sizes, strict=True) if t]
