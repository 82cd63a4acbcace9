"""Merges equal constants, duplicate ops, and arguments of one type."""

from collections.abc import Iterator, Sequence

from reducers.mlir.functions import arguments, editable, entry_points, without_arguments
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.model import Pass


def _duplicates(module: Module) -> list[tuple[Op, Op]]:
    allowed = set(editable(module.root))

    def within(owner: Op, outer: dict[object, Op]) -> Iterator[tuple[Op, Op]]:
        for block in owner.blocks:
            seen = dict(outer) if not owner.symbol else {}
            for op in filter(allowed.__contains__, block.ops):
                if op.regions:
                    yield from within(op, seen)
                elif op.results:
                    types = (value.type for value in op.results)
                    key = (op.name, op.operands, *op.settings.items(), *types)
                    if (first := seen.setdefault(key, op)) is not op:
                        yield op, first

    return list(within(module.root, {}))


def _merge_ops(module: Module, pairs: Sequence[tuple[Op, Op]]) -> Module:
    substitutes = {
        old: new for op, first in pairs for old, new in zip(op.results, first.results, strict=True)
    }
    root = module.root.replacing({op: () for op, _ in pairs})
    return module.with_root(root.substituting(substitutes))


def _alike_arguments(module: Module) -> list[tuple[Value, Value]]:
    indices, pairs = Indices(module), []
    for function in entry_points(module):
        kept: list[Value] = []
        for old in arguments(function):
            alike = (new for new in kept if new.type == old.type and indices.can_merge(old, new))
            if first := next(alike, None):
                pairs.append((old, first))
            else:
                kept.append(old)
    return pairs


def _merge_arguments(module: Module, pairs: Sequence[tuple[Value, Value]]) -> Module:
    merged = dict(pairs)
    return module.with_root(without_arguments(module, merged).substituting(merged))


DUPLICATES = Pass("duplicates", _duplicates, _merge_ops)
ALIKE_ARGUMENTS = Pass("alike-arguments", _alike_arguments, _merge_arguments)
