"""Imports a PyTorch export with iree-turbine, with each node's module and name in its location.

Usage: python THIS MODEL.pt2 OUT.mlir [PARAMETERS.irpa]

It needs no other file of iree-triage, since it is the case if the importer fails.
"""

from __future__ import annotations

import collections
import contextlib
import io
import json
import sys
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch.utils import _pytree as pytree

MOST_ELEMENTS_TO_INLINE = 1024


class StandIn:
    """Holds what an instance of another package's class would. Unpickling sets its attributes."""

    parts: tuple[list[Any], Any] | None = None

    @classmethod
    def unflatten(cls, children: Any, context: Any) -> StandIn:
        made = cls()
        made.parts = list(children), context
        return made

    def flatten(self) -> tuple[list[Any], Any]:
        given = {name: value for name, value in vars(self).items() if value is not None}
        left_out = [name for name in vars(self) if name not in given]
        return self.parts or (list(given.values()), [list(given), left_out])

    def flatten_with_keys(self) -> tuple[list[Any], Any]:
        children, context = self.flatten()
        return [(pytree.SequenceKey(at), child) for at, child in enumerate(children)], context

    def __getitem__(self, at: int) -> Any:
        return self.flatten()[0][at]


def load(file: str) -> Any:
    """The export, with a stand-in for each class of its inputs and results that is not registered.

    Those classes only hold tensors, so the packages that define them need not be imported.
    """
    import torch.ao.quantization.fx._decomposed  # It defines the ops of quantized exports.
    from torch._export.serde import serialize

    def layout(text: str) -> Any:
        _register(json.loads(text)[1])
        return pytree.treespec_loads(text)

    def examples(data: Any, read: Any = serialize.deserialize_torch_artifact) -> Any:
        if not (data and isinstance(data, bytes)):
            return read(data)
        names = torch.serialization.get_unsafe_globals_in_checkpoint(io.BytesIO(data))
        with torch.serialization.safe_globals([(_stand_in(name), name) for name in names]):
            return read(data)

    def fail(*_: object, **__: object) -> None:
        if error := sys.exc_info()[1]:
            raise error

    with (
        mock.patch.multiple(serialize, treespec_loads=layout, deserialize_torch_artifact=examples),
        mock.patch("torch.export.log.warning", fail),  # It would only log why it cannot load.
        Path(file).open("rb") as stream,  # By its path, only a lower-case suffix is taken.
    ):
        program = torch.export.load(stream)
    _mend_hints(program)
    return program


def _mend_hints(program: Any) -> None:
    """PyTorch loads a size such as `2*frames` as if it were a symbol, and then cannot trace it."""
    import sympy

    traced = pytree.tree_leaves([node.meta.get("val") for node in program.graph.nodes])
    sizes = (size for each in traced for size in getattr(each, "shape", [each]))
    for env in {size.node.shape_env for size in sizes if isinstance(size, torch.SymInt)}:
        hints = getattr(env, "backed_var_to_val", None) or env.var_to_val
        for size in [each for each in hints if not each.is_Symbol]:
            value, unknown = hints.pop(size), size.free_symbols - hints.keys()
            if len(unknown) == 1 and size.is_polynomial():
                hints.update(*sympy.solve(size.subs(hints) - value, unknown, dict=True)[:1])


def _register(node: dict[str, Any]) -> None:
    if node["type"] == "collections.namedtuple":
        if (name := node["context"]) not in pytree.SERIALIZED_TYPE_TO_PYTHON_TYPE:
            fields = [f"field{at}" for at in range(len(node["children_spec"]))]
            stand_in = type(name, (collections.namedtuple("Fields", fields),), {})
            pytree._register_namedtuple(stand_in, serialized_type_name=name)
    elif node["type"]:
        _stand_in(node["type"])
    for child in node["children_spec"]:
        _register(child)


def _stand_in(name: str) -> Any:
    if name not in pytree.SERIALIZED_TYPE_TO_PYTHON_TYPE:
        stand_in = type(name, (StandIn,), {})
        pytree.register_pytree_node(
            stand_in,
            StandIn.flatten,
            stand_in.unflatten,  # type: ignore[attr-defined]
            serialized_type_name=name,
            flatten_with_keys_fn=StandIn.flatten_with_keys,
        )
    return pytree.SERIALIZED_TYPE_TO_PYTHON_TYPE[name]


def main(source: str, target: str, archive: str | None = None) -> dict[str, Any]:
    """Writes the IR and the example inputs, with the weights in `archive` if one is named."""
    from iree.compiler.extras.fx_importer import ContextCache
    from iree.compiler.ir import Location
    from iree.turbine import aot

    def named(cache: Any, node: Any, python_lines: Any = ContextCache.get_node_location) -> Any:
        modules = [path for path, _ in (node.meta.get("nn_module_stack") or {}).values() if path]
        name = "/".join([*modules[-1:], node.name])
        return Location.name(name, python_lines(cache, node), context=cache._c)

    program = load(source)
    examples = list(filter(torch.is_tensor, pytree.tree_leaves(program.example_inputs)))
    specs = (each for each in program.graph_signature.input_specs if each.kind.name == "USER_INPUT")
    traced = {node.name: getattr(node.meta.get("val"), "shape", ()) for node in program.graph.nodes}
    names = (each.arg.name for each in specs if not hasattr(each.arg, "value"))
    shapes = {name: list(map(str, traced[name])) for name in names}
    bounds = {str(size): (own.lower, own.upper) for size, own in program.range_constraints.items()}
    ranges = {size: [int(max(min(n, 2**31), 0)) for n in own] for size, own in bounds.items()}
    # Turbine decomposes a module but not an export, so a failure here would be ours alone.
    with contextlib.suppress(Exception):
        program = program.run_decompositions(aot.current_aot_decompositions())
    if archive:
        parameters = aot.ParameterArchiveBuilder()
        for name, tensor in {**program.state_dict, **program.constants}.items():
            # IREE fails when it widens a constant of bf16, however small that is.
            if tensor.numel() > MOST_ELEMENTS_TO_INLINE or tensor.dtype == torch.bfloat16:
                aot.ExternalTensorTrait(external_scope="model", external_name=name).set(tensor)
                parameters.add_tensor(name, tensor)
        parameters.save(archive)
    with mock.patch.object(ContextCache, "get_node_location", named):
        module = aot.export(program).mlir_module
    module.verify()
    with Path(target).open("wb") as file:
        module.print(file=file, binary=True, enable_debug_info=True, assume_verified=True)

    for index, tensor in enumerate(examples):
        is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
        array = (tensor.float() if is_narrow else tensor).numpy(force=True)
        np.save(Path(target).with_name(f"example{index}.npy"), array)
    return {"inputs": shapes, "ranges": ranges, "notes": []}


if __name__ == "__main__":
    main(*sys.argv[1:])
