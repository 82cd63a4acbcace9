"""Drops entries from inside attributes and types: of a target, a configuration or an encoding.

An entry goes wherever it is written, because the types and layouts that repeat it must agree.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse

from reducers.brackets import STRING, end_of_group, split_list
from reducers.mlir.functions import editable
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Module, Op, Value
from reducers.mlir.types import shape_of
from reducers.model import Pass

Entry = tuple[str, str]
"""An opening bracket with what stands before it, such as `mma = [`, and one entry inside it."""
Filter = Callable[[str, list[str]], list[str]]
"""Given such an opening and its entries, those that stay."""

_OPENING = re.compile(rf"{STRING}|(?:\w+ = |[#!]?[\w.]+)?[<{{\[(](?!= )")
_DEEPEST = 32
_HOLDS_NO_ENTRIES = re.compile(r"dense|sparse|array|affine_|loc\b|strided|@")
# Nothing verifies what these ops and attributes say, or they have no optional parts.
_OPAQUE_OP = re.compile(r"torch\.|.*custom_call")
_OPAQUE_SETTING = re.compile(r".*dimension_numbers|iterator_types|indexing_maps|mapping|value")
_NAMED = re.compile(rf"(?:[\w.]+|{STRING}) = ")
_FEATURES = re.compile(r'(\w*features = )"(.*,.*)"')
_ALTERNATIVES = re.compile(r"(?:\w*mma|\w*targets) = ")


def _rewritten(text: str, keep: Filter, depth: int = 0) -> str:
    """`text` with the entries of each bracket, outer ones first, filtered by `keep`."""
    pieces, position = [], 0
    while depth < _DEEPEST and (opening := _OPENING.search(text, position)):
        if opening[0].startswith('"'):
            pieces.append(text[position : opening.end()])
            position = opening.end()
            continue
        end = end_of_group(text, opening.end() - 1)
        inside = text[opening.end() : end - 1]
        if not _HOLDS_NO_ENTRIES.match(opening[0]) and re.search("[=#<]", inside):
            entries = split_list(inside)
            kept = [_with_features(entry, keep) for entry in keep(opening[0], entries)]
            if (left := [_rewritten(entry, keep, depth + 1) for entry in kept]) != entries:
                inside = ", ".join(left)
        pieces += [text[position : opening.end()], inside, text[end - 1]]
        position = end
    return "".join(pieces) + text[position:]


def _with_features(entry: str, keep: Filter) -> str:
    """A CPU's features are a list too, inside one string."""
    listed = _FEATURES.fullmatch(entry)
    return f'{listed[1]}"{",".join(keep(listed[1], listed[2].split(",")))}"' if listed else entry


def _texts(op: Op) -> Iterator[str]:
    """Its attributes, each as `key = value`, and the types of the values that it defines."""
    if not _OPAQUE_OP.match(op.name):
        keys = filterfalse(_OPAQUE_SETTING.fullmatch, op.settings)
        yield from (f"{key} = {op.get(key)}" for key in keys)
        yield from (value.type for block in op.blocks for value in block.arguments)
        yield from (value.type for value in op.results)


def _entries(module: Module) -> list[Entry]:
    ops, found = list(editable(module.root)), dict[Entry, None]()
    needed = _needed_by(ops, module)

    def note(owner: str, entries: list[str]) -> list[str]:
        optional = [(owner, entry) for entry in _optional(owner, entries) if not needed(entry)]
        found.update(dict.fromkeys(optional))
        return entries

    texts = [text for op in ops for text in _texts(op)]
    for text in dict.fromkeys([*texts, *_long_aliases(module).values()]):
        _rewritten(text, note)
    return list(found)


def _long_aliases(module: Module) -> dict[str, str]:
    """Those in use that were too long to stand in the ops themselves."""
    aliases = (each for each in module.aliases.items() if not each[1].startswith("loc("))
    return {name: text for name, text in aliases if f"{name} = " in module.text}


def _optional(owner: str, entries: list[str]) -> list[str]:
    """The entries whose meaning does not lie in their position."""
    if owner.endswith(("tensor<", "memref<")):
        return entries[1:]
    is_set = owner.endswith(("{", "= ")) or _ALTERNATIVES.match(owner)
    is_of_ranges = owner.endswith("[") and len(entries) > 1
    return [
        entry
        for entry in entries
        if is_set or _NAMED.match(entry) or (is_of_ranges and entry.startswith("#util.int.assum"))
    ]


def _needed_by(ops: Sequence[Op], module: Module) -> Callable[[str], bool]:
    """Tells the entries that ops rely on where no verifier looks."""
    free = Indices(module).free
    computed = (shape_of(value.type) for value in module.root.defined() if value not in free)
    layouts = {extra for shape in computed if shape for extra in shape.extras if extra[0] != "#"}
    loads_constants = any(op.name == "hal.interface.constant.load" for op in ops)
    return lambda entry: (
        entry in layouts
        or entry.startswith(("bindings = ", "pipeline = ", "layouts = "))
        or (loads_constants and entry.startswith("constants = "))
    )


def _drop(module: Module, entries: Collection[Entry]) -> Module:
    gone = set(entries)

    @cache
    def shorten(text: str) -> str:
        return _rewritten(text, lambda owner, each: [e for e in each if (owner, e) not in gone])

    def shorter(op: Op) -> dict[str, str]:
        return {k: shorten(f"{k} = {text}")[len(k) + 3 :] for k, text in op.settings.items()}

    root = module.root.mapping_values(lambda value: Value(value.id, shorten(value.type)))
    aliases = {name: shorten(text) for name, text in _long_aliases(module).items()}
    return replace(module, root=root.with_settings(shorter), aliases={**module.aliases, **aliases})


ENTRIES = Pass("entries", _entries, _drop)
