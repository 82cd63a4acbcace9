"""Imports a PyTorch export with iree-turbine, with each node's module and name in its location.

Usage: python THIS MODEL.pt2 OUT.mlir
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from iree.compiler.extras.fx_importer import ContextCache
from iree.compiler.ir import Location
from iree.turbine import aot

python_lines = ContextCache.get_node_location


def named(cache: Any, node: Any) -> Any:
    """The node's location: its module and name, around its Python line."""
    modules = [path for path, _ in (node.meta.get("nn_module_stack") or {}).values() if path]
    name = "/".join([*modules[-1:], node.name])
    return Location.name(name, python_lines(cache, node), context=cache._c)


ContextCache.get_node_location = named

source, target = map(Path, sys.argv[1:])
with source.open("rb") as stream:
    program = torch.export.load(stream)
examples = torch.utils._pytree.tree_leaves(program.example_inputs)
specs = [each.arg for each in program.graph_signature.input_specs if each.kind.name == "USER_INPUT"]
names = [each.name for each in specs if not hasattr(each, "value")]

# As turbine does when it is given the module itself.
program = program.run_decompositions(aot.current_aot_decompositions())
module = aot.export(program).mlir_module
module.verify()
with target.open("wb") as file:
    module.print(file=file, binary=True, enable_debug_info=True, assume_verified=True)

for index, tensor in enumerate(filter(torch.is_tensor, examples)):
    is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
    array = (tensor.float() if is_narrow else tensor).numpy(force=True)
    np.save(target.with_name(f"example{index}.npy"), array)
print(json.dumps({"inputs": names, "notes": []}))
