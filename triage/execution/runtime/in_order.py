"""Makes several calls on one instance of a module, which iree-run-module cannot do itself.

A second module imports the functions and calls them, so the module under test stays as it is.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reducers.mlir import functions
from reducers.mlir.ir import Block, Module, Op, Value
from triage.core.case import Call
from triage.execution.runtime.entry import EntryPoint
from triage.projects.iree.calls import MODULE_FLAGS

CALLS = "calls_in_order"


def driver_text(outline: Module, entries: Sequence[EntryPoint]) -> str:
    """IR whose one function takes the arguments of all the calls, and gives the last's results."""
    owner = outline.root.symbol or "module"
    imports, arguments, body = {}, list[str](), []
    for number, entry in enumerate(entries):
        taken = _as_passed(entry.function.arguments)
        given = _as_passed(entry.function.returned)
        name = f'@"{owner}.{entry.function.symbol}"'
        type_ = f"({', '.join(taken)}) -> ({', '.join(given)})"
        operands = [f"%a{number}_{at}" for at in range(len(taken))]
        results = [f"%r{number}_{at}" for at in range(len(given))]
        imports[name] = f"func.func private {name}{type_}"
        arguments += map(": ".join, zip(operands, taken, strict=True))
        call = f"func.call {name}({', '.join(operands)}) : {type_}"
        body.append(f"{', '.join(results)} = {call}" if results else call)
    end = f"return {', '.join(results)} : {', '.join(given)}" if results else "return"
    head = f"func.func @{CALLS}({', '.join(arguments)}) -> ({', '.join(given)}) {{"
    return "\n".join([f"module @{CALLS} {{", *imports.values(), head, *body, end, "}", "}"])


def through_driver(call: Call, module: Path) -> Call:
    """The call of the driver that stands for this call and those before it."""
    return replace(as_one_call(call), flags=(*call.flags, f"{MODULE_FLAGS[0]}={module}"))


def as_one_call(call: Call) -> Call:
    inputs = tuple(each for earlier in (*call.before, call) for each in earlier.inputs)
    return replace(call, function=CALLS, inputs=inputs, before=())


def as_one_function(module: Module, entries: Sequence[EntryPoint]) -> Module:
    """The program with the driver's function inside it, so that the calls can be reduced too."""
    ids, arguments, calls = functions.fresh_ids(module), list[Value](), []
    for function in (entry.function for entry in entries):
        operands = tuple(Value(next(ids), v.type) for v in function.arguments)
        results = tuple(Value(next(ids), v.type) for v in function.returned)
        callee = {"callee": f'@"{function.symbol}"'}
        calls.append(Op(f"{function.dialect}.call", operands, results, attributes=callee))
        arguments += operands
    end = replace(function.returns[0], operands=results)
    added = functions.with_body(function, (Block("^bb0", tuple(arguments), (*calls, end)),))
    hidden = {entry.function: [_private(entry.function)] for entry in entries}
    hidden[function].append(added.changing({"sym_name": f'"{CALLS}"'}))
    return module.with_root(module.root.replacing(hidden))


def _as_passed(values: Sequence[Value]) -> list[str]:
    return ["!hal.buffer_view" if "tensor" in value.type else value.type for value in values]


def _private(function: Op) -> Op:
    function = function.changing({"sym_visibility": None})
    return replace(function, attributes={**function.attributes, "sym_visibility": '"private"'})
