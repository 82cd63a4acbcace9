"""Replaces one element type by another throughout.

An unusual type becomes f32 or i32, so one that stays is part of the bug. The rest of the program
may then take that type, which makes the conversion to it needless.
"""

import re
from collections.abc import Mapping, Sequence

from reducers.mlir.attributes import elements, splat
from reducers.mlir.functions import editable, is_support, pruned, with_current_types
from reducers.mlir.indices import Indices, index_operands
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.types import SCALAR, plainest, shape_of
from reducers.model import Pass, one_by_one

Replacements = Mapping[str, str]
Conversion = tuple[Op, Value, Replacements]
_CAST = re.compile(r"arith\.(?:ext|trunc)\w+")
ELEMENT = re.compile(rf"{SCALAR.pattern}|(?<=[x<])index(?=[,>])")
_HOLD_TYPES = ("type", "initial_value", "source_encoding", "target_encoding", "result_encoding")
_RELIES_ON_TYPES = re.compile(r"torch\.|stream\.|hal\.buffer|memref\.view|flow\.tensor\.bitcast")


def _replaced(text: str, replacements: Replacements) -> str:
    return ELEMENT.sub(lambda scalar: replacements.get(scalar[0], scalar[0]), text)


def _retyped(root: Op, replacements: Replacements) -> Op:
    def retyped_setting(key: str, text: str) -> str:
        if key in _HOLD_TYPES:
            return _replaced(text, replacements)
        literal, _, old = text.rpartition(" : ")
        if key != "value" or not literal or (new := _replaced(old, replacements)) == old:
            return text
        is_encoded = any(mark in literal for mark in ("0x", "(", "resource")) or "complex" in new
        shape = shape_of(new)
        return splat(shape) if shape and elements(text) and is_encoded else f"{literal} : {new}"

    root = root.mapping_values(lambda value: Value(value.id, _replaced(value.type, replacements)))
    root = root.with_settings(lambda op: {k: retyped_setting(k, v) for k, v in op.settings.items()})
    return with_current_types(root)


def _relies_on_element_types(module: Module) -> bool:
    """Whether an op names a type, or counts its bytes, in a way that nothing verifies."""
    free = Indices(module).free

    def relies(op: Op) -> bool:
        if op.name.startswith("stream.async.") and not op.regions and not op.get("value"):
            return not free.issuperset(index_operands(op))  # A caller may give the sizes.
        has_intrinsic = any("mma_kind" in text for text in op.settings.values())
        return has_intrinsic or bool(_RELIES_ON_TYPES.match(op.name))

    return any(map(relies, module.root.walk()))


def _unusual(module: Module) -> list[str]:
    scalars = {name for value in module.root.defined() for name in SCALAR.findall(value.type)}
    unusual = sorted(scalar for scalar in scalars if scalar != plainest(scalar))
    return [] if _relies_on_element_types(module) else unusual


def _use_default_types(module: Module, scalars: Sequence[str]) -> Module:
    return retyped(module, {name: plainest(name) for name in scalars})


def retyped(module: Module, replacements: Replacements) -> Module:
    """The module with other element types, in its values and its constants."""
    # A cast from a type to itself does not verify, not even in the body of a named linalg op.
    casts = [
        op
        for op in module.root.walk()
        if _CAST.fullmatch(op.name) and op.operands[0].type != op.results[0].type
        if len({_replaced(value.type, replacements) for value in (*op.operands, *op.results)}) == 1
    ]
    root = module.root.replacing(dict.fromkeys(casts, ()))
    root = root.substituting({op.results[0]: op.operands[0] for op in casts})
    return module.with_root(_retyped(root, replacements))


def _conversions(module: Module) -> list[Conversion]:
    """Ops that give a computed value an unusual type of its own family, and change no more."""
    # A run-time case keeps the values that were recorded.
    if module.data or _relies_on_element_types(module):
        return []
    computed = {value for value, op in module.root.producers().items() if not is_support(op)}
    return [
        (op, operand, replacements)
        for op in editable(module.root)
        if len(op.results) == 1 and not op.regions
        for operand in op.operands
        if operand in computed and (replacements := _converting(operand.type, op.results[0].type))
    ]


def _converting(source: str, target: str) -> Replacements | None:
    match SCALAR.findall(source), SCALAR.findall(target):
        case [old], [new] if plainest(old) == plainest(new) and new not in (old, plainest(new)):
            return {old: new} if _replaced(source, {old: new}) == target else None
    return None


def _remove_conversion(module: Module, sites: Sequence[Conversion]) -> Module:
    op, operand, replacements = sites[0]
    root = module.root.replacing({op: ()}).substituting({op.results[0]: operand})
    return pruned(module, _retyped(root, replacements))


ELEMENT_TYPES = Pass("element-types", _unusual, _use_default_types, one_by_one)
CONVERSIONS = Pass("conversions", _conversions, _remove_conversion, one_by_one)
