"""Puts the body of a callee or a region in place of its op, or empties a region."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reducers.mlir import functions
from reducers.mlir.indices import Indices
from reducers.mlir.ir import Block, Module, Op, Region, Value
from reducers.model import Pass, one_by_one

Site = tuple[Op, Block]
_DEEPEST_CALL = 16


def _calls(module: Module) -> list[Site]:
    straight = (op for op in functions.all_functions(module.root) if len(op.blocks) == 1)
    bodies = {op.symbol: op.blocks[0] for op in straight}
    calls = ((op, bodies[op.callee]) for op in module.root.walk() if op.callee in bodies)
    return [call for call in calls if _fits(*call)]


def _regions(module: Module) -> list[Site]:
    indices = Indices(module)
    return [
        (op, block)
        for op, block in functions.editable_blocks(module.root)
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
    first = {value.type: value for value in reversed(op.operands)}
    aligned = {argument: v for argument, v in aligned.items() if v.type == argument.type}
    return {each: aligned.get(each) or first.get(each.type) for each in block.arguments}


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
    ids = functions.fresh_ids(module)
    bodies: dict[Op, list[Op]] = {}
    substitutes: dict[Value, Value] = {}
    for op, block in sites:
        bodies[op], results = _copy(op, block, ids)
        substitutes |= results
    return functions.pruned(module, module.root.replacing(bodies).substituting(substitutes))


def without_calls(module: Module) -> Module:
    """`module` with every call inlined that can be, even if it grows."""
    for _ in range(_DEEPEST_CALL):
        if not (calls := _calls(module)):
            break
        module = _inline(module, calls)
    return module


CALLS = Pass("calls", _calls, _inline)
REGIONS = Pass("regions", _regions, _inline, one_by_one)


def _bodies(module: Module) -> list[Site]:
    entries, indices, found = set(functions.entry_points(module)), Indices(module), []
    for owner, block in functions.editable_blocks(module.root):
        if owner in entries or len(block.ops) < 2 or not (end := block.ops[-1]).is_terminator:
            continue
        if any(len(region) > 1 for region in owner.regions) or any(op.symbol for op in block.ops):
            continue
        given = {value.type: value for value in reversed((*block.arguments, *owner.inputs))}
        made = {value for op in block.ops for value in op.results}
        lost = made.intersection(end.operands)
        fits = (v.type in given and _can_yield(given[v.type], v, owner, indices) for v in lost)
        if not end.regions and all(fits):
            operands = tuple(given[v.type] if v in made else v for v in end.operands)
            found.append((replace(end, operands=operands), block))
    return found


def _can_yield(new: Value, old: Value, owner: Op, indices: Indices) -> bool:
    """Those who use what is yielded are the users of the owner's results."""
    results = [value for value in owner.results if value.type == old.type]
    is_carried = new in owner.arguments[-len(owner.results) :] and len(results) == 1
    return is_carried or all(indices.can_replace(value, new) for value in (old, *results))


def _empty(module: Module, sites: Sequence[Site]) -> Module:
    changes: dict[Op, list[Op]] = {}
    for end, block in sites:
        changes |= {op: [] for op in block.ops} | {block.ops[-1]: [end]}
    return functions.pruned(module, module.root.replacing(changes))


def _optional_regions(module: Module) -> list[Region]:
    """An `else` that yields nothing, and the regions of an export that nothing dispatches."""
    found: list[Region] = []
    for op in functions.editable(module.root):
        if op.name in ("scf.if", "affine.if") and not op.results:
            found += op.regions[1:]
        elif op.name.endswith(".export") and op.symbol not in module.root.references:
            found += op.regions
    return [region for region in found if region]


def _remove_regions(module: Module, gone: Sequence[Region]) -> Module:
    def update(op: Op) -> Op:
        return replace(op, regions=tuple(() if each in gone else each for each in op.regions))

    return functions.pruned(module, module.root.mapping(update))


BODIES = Pass("bodies", _bodies, _empty)
OPTIONAL_REGIONS = Pass("optional-regions", _optional_regions, _remove_regions)
