"""Drops attributes, optional properties and locations."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from reducers.mlir.functions import editable
from reducers.mlir.ir import Module, Op
from reducers.model import Pass, one_by_one

Site = tuple[Op, str]
# Required wherever they appear, so asking the oracle would be a waste.
_REQUIRED = re.compile(
    r"operand_?[sS]egment.*|function_type|sym_.*|value|values|type|name|callee|global|predicate"
    r"|indexing_maps|iterator_types|static.*|map|reassociation|permutation|axis|.*_group_count"
    r"|.*dimension_numbers|.*dimensions?|.*_indices|comparison_direction|.*opset_version"
    r"|is_mutable|case_.*|.*BoundMap|step|permutation_map|assumptions|reduction_dims|binding"
)
_DEFAULT = re.compile(r"#[\w.]+<none>")


def _is_optional(op: Op, key: str) -> bool:
    # Nothing verifies a torch.operator: without an attribute it fails alike, for a new reason.
    if op.name == "torch.operator" or _DEFAULT.fullmatch(op.settings[key]):
        return False
    return not _REQUIRED.fullmatch(key) or (op.name, key) == ("builtin.module", "sym_name")


def _annotations(module: Module) -> list[Site]:
    keys = ((op, key) for op in editable(module.root) for key in op.settings)
    return [(op, k) for op, k in keys if _is_optional(op, k) and (op.symbol or k in op.attributes)]


def _properties(module: Module) -> list[Site]:
    ops = (op for op in editable(module.root) if not op.symbol)
    return [(op, key) for op in ops for key in op.properties if _is_optional(op, key)]


def _drop(module: Module, sites: Sequence[Site]) -> Module:
    dropped = defaultdict[Op, dict[str, None]](dict)
    for op, key in sites:
        dropped[op][key] = None
    return module.with_root(module.root.with_settings(dropped.__getitem__))


ATTRIBUTES = Pass("attributes", _annotations, _drop)
PROPERTIES = Pass("properties", _properties, _drop, one_by_one)
LOCATIONS: Pass[Module, None] = Pass(
    "locations",
    lambda module: [None] if module.prints_locations else [],
    lambda module, _: replace(module, prints_locations=False),
)
