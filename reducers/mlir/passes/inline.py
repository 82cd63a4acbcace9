"""Puts a callee's body in place of its call, and a region's body in place of its op."""

from collections.abc import Iterator, Sequence

from reducers.mlir.functions import all_functions, callee, editable_blocks, fresh_ids, pruned
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Block, Op, Value
from reducers.mlir.module import Module
from reducers.model import Pass
from reducers.search import one_by_one

Site = tuple[Op, Block]
_DEEPEST_CALL = 16


def _calls(module: Module) -> list[Site]:
    bodies = {op.symbol: op.blocks[0] for op in all_functions(module.root) if len(op.blocks) == 1}
    calls = ((op, callee(op)) for op in module.root.walk())
    return [(op, bodies[name]) for op, name in calls if name in bodies and _fits(op, bodies[name])]


def _regions(module: Module) -> list[Site]:
    indices = Indices(module)
    return [
        (op, block)
        for op, block in editable_blocks(module.root)
        if op is not module.root
        and not op.is_terminator
        and (op.name == "builtin.module" or not op.symbol)
        and all(len(region) <= 1 for region in op.regions)
        and _fits(op, block)
        and _stays_in_bounds(op, block, indices)
    ]


def _stays_in_bounds(op: Op, block: Block, indices: Indices) -> bool:
    if op.name.endswith((".if", ".If", ".index_switch")):
        return indices.can_run_unconditionally(block)
    # Of any other op's operands it is not known which one an index starts at.
    is_aligned = op.name == "scf.for" or len(block.arguments) == len(op.operands)
    return is_aligned or not indices.all.intersection(block.arguments)


def _bindings(op: Op, block: Block) -> dict[Value, Value | None]:
    """Block arguments line up with the last operands; a loop's counter starts at its first."""
    aligned = dict(zip(reversed(block.arguments), reversed(op.operands), strict=False))
    if op.name == "scf.for":
        aligned[block.arguments[0]] = op.operands[0]
    return {
        argument: next(
            (v for v in (aligned.get(argument), *op.operands) if v and v.type == argument.type),
            None,
        )
        for argument in block.arguments
    }


def _yielded(block: Block) -> tuple[Value, ...]:
    return block.ops[-1].operands if block.ops and block.ops[-1].is_terminator else ()


def _fits(op: Op, block: Block) -> bool:
    same_results = [v.type for v in _yielded(block)] == [v.type for v in op.results]
    return same_results and all(_bindings(op, block).values())


def _copy(op: Op, block: Block, ids: Iterator[int]) -> tuple[list[Op], dict[Value, Value]]:
    """The block's ops with values of their own, and what stands for the op's results."""
    renamed = {v: Value(next(ids), v.type) for inner in block.ops for v in inner.defined()}
    renamed |= {old: new for old, new in _bindings(op, block).items() if new}
    ops = [inner.mapping_values(lambda value: renamed.get(value, value)) for inner in block.ops]
    results = (renamed.get(value, value) for value in _yielded(block))
    body = [inner for inner in ops if not inner.is_terminator]
    return body, dict(zip(op.results, results, strict=True))


def _inline(module: Module, sites: Sequence[Site]) -> Module:
    ids = fresh_ids(module)
    bodies: dict[Op, list[Op]] = {}
    substitutes: dict[Value, Value] = {}
    for op, block in sites:
        bodies[op], results = _copy(op, block, ids)
        substitutes |= results
    return pruned(module, module.root.replacing(bodies).substituting(substitutes))


def without_calls(module: Module) -> Module:
    """`module` with every call inlined that can be, even if it grows."""
    for _ in range(_DEEPEST_CALL):
        if not (calls := _calls(module)):
            break
        module = _inline(module, calls)
    return module


CALLS = Pass("calls", _calls, _inline)
REGIONS = Pass("regions", _regions, _inline, one_by_one)
