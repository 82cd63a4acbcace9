"""Runs and cuts PyTorch exports, and interprets graphs of the torch dialect with its kernels."""

from __future__ import annotations

import contextlib
import functools
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

from . import messages
from .anonymizing import Anonymizer
from .arithmetic import Arithmetic
from .import_torch import load as _load

VERSION = str(torch.__version__)

Graph = dict[str, Any]

_NAMESPACES = ("aten", "prim", "prims", "quantized_decomposed")
_MOST_ELEMENTS_TO_COMPUTE = 1 << 22
_RETYPES = re.compile(r"derefine|static_info_cast|Unpack$|copy\.to_|_builtin_tensor")
"""Ops that only give their operand another type."""
_META_TO_SAVE = ("val", "unbacked_bindings")
_ONLY_DECLARING = ("torch.symbolic_int", "torch.bind_symbolic_shape", "torch.constant.none")

torch.set_grad_enabled(False)
_prepared: dict[str, Callable[[list[Any]], list[Any]]] = {}


def run(program: str, inputs: Sequence[Any]) -> list[Any]:
    """The results of a `.pt2` file or of a saved graph."""
    return list(map(_array, _program(program)([_tensor(each, "cpu") for each in inputs])))


def precisely(program: str, inputs: Sequence[Any], seed: int | None, coarsest: str) -> list[Any]:
    """The results in f64, or with a seed those of some right implementation."""
    arithmetic = Arithmetic(seed, coarsest)
    function, tensors = _program(program), [_tensor(each, "cpu") for each in inputs]
    with _Computing(arithmetic), _Widening() if arithmetic.is_exact else contextlib.nullcontext():
        results = function(_widened(tensors) if arithmetic.is_exact else tensors)
    return list(map(_array, results))


def forget(program: str) -> None:
    _prepared.pop(program, None)


def result_types(graph: Graph, inputs: Sequence[Any]) -> list[tuple[str, Sequence[int]]]:
    """The types that torch gives the results, whatever the graph declares.

    Real kernels check more and load faster, so the meta kernels get only what is large, or is of
    a type that has no real kernel.
    """

    def on(device: str) -> list[tuple[str, Sequence[int]]]:
        results = _interpret(graph, [_tensor(each, device) for each in inputs], device)
        return [(_dtype_name(each), list(each.shape)) for each in results]

    values = (*graph["arguments"], *graph["results"])
    elements = sum(math.prod(dim or 1 for dim in value["dims"]) for value in values)
    first, second = ("meta", "cpu") if elements > _MOST_ELEMENTS_TO_COMPUTE else ("cpu", "meta")
    try:
        return on(first)
    except NotImplementedError:
        return on(second)


def describe(file: str) -> dict[str, object]:
    """Loads an export, and gives the number of its nodes."""
    return {"nodes": len(_calls(_load(file).module())), "files": []}


def cut(file: str, kept: Sequence[int], dropped: Sequence[str], target: str) -> dict[str, object]:
    """Exports these nodes alone, as a new graph, without the private items `dropped`.

    What the other nodes gave them becomes example inputs.
    """
    program, anonymizer = _load(file), Anonymizer(dropped)
    whole = program.module()
    recorder = torch.fx.Interpreter(whole, garbage_collect_values=False)
    recorder.run(*pytree.tree_leaves(program.example_inputs), enable_io_processing=False)
    nodes = [_calls(whole)[index] for index in kept]
    graph, copies, examples, attributes = torch.fx.Graph(), {}, list[Any](), {}
    dynamic = torch.export.ShapesCollection()

    def copy(kind: str, tensor: Any, traced: Any = None) -> Any:
        if not torch.is_tensor(tensor):
            return tensor
        own = _tensor(anonymizer.values(kind, _array(tensor)), "cpu")
        sizes = enumerate(getattr(traced, "shape", ()))
        if axes := {at: torch.export.Dim.AUTO for at, size in sizes if type(size) is not int}:
            dynamic[own] = axes
        return own

    used = {each for node in nodes for each in node.all_input_nodes}
    for given in (node for node in whole.graph.nodes if node in used and node not in nodes):
        value = recorder.env[given]
        if given.op == "get_attr":
            attributes[name := anonymizer.name(given.target)] = copy("weight", value)
            copies[given] = graph.get_attr(name)
        else:
            traced = given.meta.get("val") if torch.is_tensor(value) else value
            examples.append(pytree.tree_map(functools.partial(copy, "input"), value, traced))
            name = anonymizer.name(given.name if given.op == "placeholder" else f"anon{id(given)}")
            copies[given] = graph.placeholder(name)
    for node in nodes:
        arguments = torch.fx.map_arg((node.args, node.kwargs), copies.__getitem__)
        copies[node] = graph.call_function(node.target, *arguments)
    graph.output([copies[node] for node in nodes if set(node.users) - set(nodes)])
    module = torch.fx.GraphModule(attributes, graph)
    part = torch.export.export(module, tuple(examples), dynamic_shapes=dynamic)
    for inner in part.graph_module.modules():
        for node in inner.graph.nodes:
            node.meta = {key: value for key, value in node.meta.items() if key in _META_TO_SAVE}
            if node.op not in ("placeholder", "output"):
                node.meta["nn_module_stack"] = {}  # The verifier wants one.
    torch.export.save(part, target)
    return {"nodes": len(_calls(part.module())), "private": list(anonymizer.kept)}


def _program(program: str) -> Callable[[list[Any]], list[Any]]:
    if program not in _prepared:
        if program.lower().endswith(".pt2"):
            _prepared[program] = _exported(program)
        else:
            graph = messages.read(Path(program))
            _prepared[program] = lambda tensors: _interpret(graph, tensors, "cpu")
    return _prepared[program]


class _Widening(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """Widens the weights. Ops such as `conv1d` compare their types before any kernel runs."""

    def __torch_function__(self, op: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_pure = isinstance(op, torch._ops.OpOverload) and not _aliases(op)
        return op(*(_widened(args) if is_pure else args), **(kwargs or {}))


class _Computing(TorchDispatchMode):  # type: ignore[misc]
    """Computes each kernel in f64, and leaves the rounding to `arithmetic`."""

    def __init__(self, arithmetic: Arithmetic) -> None:
        super().__init__()
        self._arithmetic = arithmetic

    def __torch_dispatch__(self, kernel: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        arithmetic, name, kwargs = self._arithmetic, kernel.__name__, kwargs or {}
        if name == "view.dtype":
            raise NotImplementedError("the bits of a float depend on its type")
        if name.startswith("_assert"):
            return None
        if _aliases(kernel):
            return kernel(*args, **kwargs)
        shapes = [each.shape for each in args if torch.is_tensor(each)]
        wide = _widened(args)
        if args and _is_float(args[0]) and not arithmetic.is_exact:
            wide = _widened([_tensor(arithmetic.terms(name, _array(args[0]), shapes), "cpu")])
            wide += _widened(args[1:])
        try:
            exact = kernel(*wide, **_widened(kwargs))
        except (RuntimeError, AssertionError):  # It has no kernel for f64.
            return kernel(*_widened(args, torch.float32), **kwargs)
        if arithmetic.is_exact:
            return exact

        def rounded(own: Any, result: Any) -> Any:
            if _is_float(own):
                dtype = messages.dtype_named(_dtype_name(own))
                own.copy_(_tensor(arithmetic.result(name, _array(result), dtype, shapes), "cpu"))
            return own

        # The kernel's own results have the types and the strides that later ops count on.
        return pytree.tree_map(rounded, kernel(*args, **kwargs), exact)


def _aliases(op: Any) -> bool:
    """Whether it views or writes an operand, so that a widened copy cannot stand in for that."""
    return bool(op.is_view or op._schema.is_mutable)


def _is_float(value: Any) -> bool:
    return bool(torch.is_tensor(value) and value.is_floating_point())


def _widened(values: Any, dtype: Any = torch.float64) -> Any:
    """The values with each tensor of floats, and each type of float, as `dtype`."""

    def widened(value: Any) -> Any:
        is_type = isinstance(value, torch.dtype) and value.is_floating_point
        return dtype if is_type else value.to(dtype) if _is_float(value) else value

    return pytree.tree_map(widened, values)


def _calls(module: Any) -> list[Any]:
    return [node for node in module.graph.nodes if node.op == "call_function"]


def _exported(file: str) -> Callable[[list[Any]], list[Any]]:
    program = _load(file)
    module, layout = program.module(), program.call_spec.in_spec
    specs = (each for each in program.graph_signature.input_specs if each.kind.name == "USER_INPUT")
    arguments = [each.arg for each in specs]
    state = {name: buffer.clone() for name, buffer in module.named_buffers()}

    def results(tensors: list[Any]) -> list[Any]:
        for name, buffer in module.named_buffers():  # Each run of IREE's starts afresh too.
            buffer.copy_(state[name])
        given = iter(tensors)
        leaves = [each.value if hasattr(each, "value") else next(given) for each in arguments]
        positional, named = pytree.tree_unflatten(leaves, layout)
        return [out for out in pytree.tree_leaves(module(*positional, **named)) if out is not None]

    return results


def _interpret(graph: Graph, inputs: Sequence[Any], device: str) -> list[Any]:
    values = {value["id"]: each for value, each in zip(graph["arguments"], inputs)}  # noqa: B905
    last_use = {value["id"]: at for at, op in enumerate(graph["ops"]) for value in op["operands"]}
    last_use |= {value["id"]: -1 for value in graph["results"]}
    for at, op in enumerate(graph["ops"]):
        given = _evaluate(op, [values[value["id"]] for value in op["operands"]], device)
        is_unpacked = len(op["results"]) != 1 or op["name"].endswith("Unpack")
        for index, value in enumerate(op["results"]):
            values[value["id"]] = given[index] if is_unpacked else given
        for id_ in {value["id"] for value in op["operands"] if last_use[value["id"]] == at}:
            del values[id_]
    return [values[value["id"]] for value in graph["results"]]


def _evaluate(op: Graph, operands: list[Any], device: str) -> Any:
    name = op["name"]
    if name in _ONLY_DECLARING:
        return None
    if _RETYPES.search(name):
        return operands[0]
    if name in ("torch.prim.ListConstruct", "torch.prim.TupleConstruct"):
        return operands
    if not operands and (value := op["attributes"].get("value")) is not None:
        return _tensor(value, device) if isinstance(value, np.ndarray) else value
    return _call(name, operands, device)


def _call(name: str, operands: list[Any], device: str) -> Any:
    dialect, namespace, packet, overload = [*name.split("."), "default", ""][:4]
    if dialect != "torch" or namespace not in _NAMESPACES:
        raise ValueError(f"{name} is no op of PyTorch's")
    kernel = getattr(getattr(getattr(torch.ops, namespace), packet), overload)
    positional, named = [], {}
    for parameter, value in zip(kernel._schema.arguments, operands):  # noqa: B905
        if parameter.name == "filename":  # The IR may be a stranger's.
            raise ValueError(f"{name} uses a file")
        if "Device" in str(parameter.type):
            value = torch.device(device)
        elif parameter.alias_info and parameter.alias_info.is_write:
            value = pytree.tree_map_only(torch.Tensor, torch.clone, value)
        if parameter.kwarg_only:
            named[parameter.name] = value
        else:
            positional.append(value)
    result = kernel(*positional, **named)
    # In the dialect a tensor is a value, and may be viewed in any shape.
    return pytree.tree_map_only(torch.Tensor, torch.Tensor.contiguous, result)


def _dtype_name(tensor: Any) -> str:
    return str(tensor.dtype).rpartition(".")[2]


def _tensor(array: Any, device: str) -> Any:
    dtype = getattr(torch, array.dtype.name)
    if device == "meta" or not array.size:
        return torch.empty(array.shape, dtype=dtype, device=device)
    # By way of bytes, since torch takes no bfloat16 or 8-bit floats from numpy.
    data = np.array(array, order="C").reshape(-1).view(np.uint8)
    with _disable_current_modes():  # `_Computing` would take this view for one of the program's.
        return torch.from_numpy(data).view(dtype).reshape(array.shape)


def _array(value: Any) -> Any:
    tensor = torch.as_tensor(value).detach().resolve_conj()
    flat = torch.empty(tensor.numel(), dtype=tensor.dtype).copy_(tensor.reshape(-1))
    dtype = messages.dtype_named(_dtype_name(tensor))
    return flat.view(torch.uint8).numpy().view(dtype).reshape(tuple(tensor.shape))
