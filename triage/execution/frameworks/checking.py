"""Asks a framework whether a program of its ops is valid, and which shapes its values have."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.passes.inline import without_calls
from triage.execution.frameworks.graphs import graph_of
from triage.execution.frameworks.worker import RefusedError, Worker
from triage.execution.runtime.entry import nearby_sizes, public_functions, shapes_at
from triage.execution.runtime.values import Array, ValueType

# Ones suit sizes and scales, and zeros indices. Any one way to run a program will do.
_FILLS = (1, 0)
_DYNAMIC_SIZES = (1, 64)

_Typed = dict[Value, tuple[str, Sequence[int]]]


def objection(worker: Worker, module: Module, recorded: Mapping[int, Array]) -> str | None:
    """Why the framework does not accept the program with the types that it declares, if so.

    `recorded` has values to try first, for the arguments whose shapes they still fit.
    """
    module = without_calls(module)
    if not (entries := public_functions(module)):
        return "it has no public function"
    for function in entries:
        if not function.returned:
            return "it has no results"
        runs = _runs(worker, module, function, recorded)
        complaints = (each if isinstance(each, str) else _mismatch(each) for each in runs)
        if (first := next(complaints)) and all(complaints):
            return first
    return None


def true_shapes(worker: Worker, module: Module) -> dict[int, Sequence[int]] | None:
    """The shape that the framework gives each value, by its id. None if it rejects the program."""
    runs = (run for each in public_functions(module)[:1] for run in _runs(worker, module, each, {}))
    typed = next((run for run in runs if not isinstance(run, str)), None)
    return None if typed is None else {value.id: shape for value, (_, shape) in typed.items()}


def export(worker: Worker, module: Module, target: Path) -> Path | None:
    """Writes the program in the framework's own format. None if that cannot be done."""
    try:
        worker.ask("export", graph_of(module, None), str(target))
    except (RefusedError, ValueError):
        return None
    return target


def _runs(
    worker: Worker, module: Module, function: Op, recorded: Mapping[int, Array]
) -> Iterator[_Typed | str]:
    """For each set of inputs, the types that the values come out with, or the complaint."""
    computed = (value for op in function.children() if op.operands for value in op.results)
    every = dict.fromkeys([*computed, *function.returned])
    tensors = [value for value in every if "tensor<" in value.type and ValueType.of(value.type)]
    for inputs in _inputs_to_try(module, function, recorded):
        try:
            graph = graph_of(module, function.symbol, tensors, with_weights=False)
            yield dict(zip(tensors, worker.ask("result_types", graph, inputs), strict=True))
        except (RefusedError, ValueError) as error:
            yield str(error)


def _mismatch(typed: _Typed) -> str | None:
    for value, (dtype, shape) in typed.items():
        declared = ValueType.of(value.type)
        if not (declared and declared.takes(shape) and declared.dtype.name == dtype):
            return f"a value that is declared {value.type} comes out as {dtype}{list(shape)}"
    return None


def _inputs_to_try(
    module: Module, function: Op, recorded: Mapping[int, Array]
) -> Iterator[list[Array]]:
    """The recorded values, and made-up ones for the arguments that have none."""
    arguments = [(value, ValueType.of(value.type)) for value in function.arguments]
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
