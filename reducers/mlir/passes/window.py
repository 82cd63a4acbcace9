"""Narrows the program to some of its ops: the suspects first, then any window of them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from reducers.mlir import functions
from reducers.mlir.ir import Block, Module, Op
from reducers.mlir.types import can_be_argument
from reducers.model import Pass, Search, first_that_works, in_chunks, narrowing

_LONG_CHAIN = 16
Guess = tuple[Op, Collection[Op]]
_FEWEST_OPS_TO_RANK = 24
_MOST_SUSPECTS = 64
_LARGE_BLOCK = 1000


def _cutting(
    name: str, ops_of: Callable[[Block], list[Op]], follows: Callable[[Op], bool], search: Search
) -> Pass[Module, Op]:
    def sites(module: Module) -> list[Op]:
        entries = functions.straight_entry_points(module)
        return [op for entry in entries for op in ops_of(entry.blocks[0])]

    def apply(module: Module, removed: Sequence[Op]) -> Module:
        gone, cuts = set(removed), {}
        for function in functions.straight_entry_points(module):
            ops = ops_of(function.blocks[0])
            if gone.intersection(ops):
                cuts[function] = [functions.cut(function, set(ops) - gone, follows)]
        root = module.root.replacing(cuts)
        return module.with_root(functions.without_orphaned_symbols(module.root, root))

    return Pass(name, sites, apply, search)


def _replaceable_ops(block: Block) -> list[Op]:
    """The working ops, and those that support them with a value that can be an argument."""
    fixed = (op for op in block.ops if not all(can_be_argument(v.type) for v in op.results))
    staying = {*filter(functions.is_support, fixed), *filter(_is_setting, block.ops)}
    return [op for op in block.ops if not op.is_terminator and op not in staying]


def _is_setting(op: Op) -> bool:
    """ONNX passes axes, pads and shapes as si64 tensors, and fails alike if they are unknown."""
    is_torch_constant = op.dialect == "torch" and functions.is_support(op) and not op.operands
    return is_torch_constant and op.results[0].type.endswith("si64>")


WINDOW = _cutting("window", functions.working_ops, functions.is_support, narrowing)
ARGUMENTS = _cutting("arguments", _replaceable_ops, _is_setting, in_chunks)


def _keep(module: Module, guesses: Sequence[Guess]) -> Module:
    return functions.isolate(module, *guesses[0])


def _blocks(module: Module) -> list[Guess]:
    whole = {entry.blocks[0] for entry in functions.straight_entry_points(module)}
    found = [
        (function, block)
        for function in functions.cuttable_functions(module)
        for owner, block in functions.editable_blocks(function)
        if block not in whole and owner.dialect != "linalg" and functions.working_ops(block)
        if not owner.is_terminator
    ]
    if len(found) > _LONG_CHAIN:  # Each cut walks the whole function, so one copy must do.
        found = list({tuple(map(_kind, site[1].ops)): site for site in reversed(found)}.values())
        found.reverse()
    sizes = {block: sum(1 for op in block.ops for _ in op.walk()) for _, block in found}
    found.sort(key=lambda site: -sizes[site[1]])
    # In a long chain of regions, the middle one takes half of it off in one call.
    if len(found) > _LONG_CHAIN and 4 * sizes[found[len(found) // 2][1]] > sizes[found[0][1]]:
        found.insert(0, found.pop(len(found) // 2))
    return [(function, functions.working_ops(block)) for function, block in found]


LIFT = Pass("lift", _blocks, _keep, first_that_works)


def aimed_at(is_suspect: Callable[[Module, Op], bool]) -> Pass[Module, Guess]:
    """Tries the ops that a failure points at: alone, with their producers, with their users."""

    def guesses(module: Module) -> list[Guess]:
        found: list[Guess] = []
        for function in functions.cuttable_functions(module):
            marked = {op for op in function.walk() if is_suspect(module, op)}
            for _, block in reversed(list(functions.editable_blocks(function)) if marked else []):
                ops = [op for op in functions.working_ops(block) if marked.intersection(op.walk())]
                if 0 < len(ops) <= _MOST_SUSPECTS and _holds_tensors(ops):
                    found += [(function, kept) for kept in _neighbourhoods(block, set(ops))]
        return found

    return Pass("aim", guesses, _keep, first_that_works)


def _holds_tensors(ops: list[Op]) -> bool:
    """Scalar ops are no use without the op whose body they are."""
    return any("tensor<" in value.type for op in ops for value in (*op.inputs, *op.results))


def _neighbourhoods(block: Block, ops: set[Op]) -> Iterator[set[Op]]:
    yield ops
    yield ops | _producers(block, ops)
    for _ in range(2):
        ops = ops | _producers(block, ops) | _users(block, ops)
        yield ops
    # Halving a large model takes many long compiles, so it pays to look further back first.
    size, front = len(functions.working_ops(block)), ops
    makers = {value: op for op in functions.working_ops(block) for value in op.results}
    while size > _LARGE_BLOCK and len(ops) < size // 8:
        wanted, ops = 2 * len(ops), set(ops)
        while len(ops) < wanted and front:
            front = {makers[v] for op in front for v in op.inputs if v in makers} - ops
            ops |= front
        yield ops
        if len(ops) < wanted:
            return


def _producers(block: Block, ops: set[Op]) -> set[Op]:
    inputs = {value for op in ops for value in op.inputs}
    return {op for op in functions.working_ops(block) if inputs.intersection(op.results)}


def _users(block: Block, ops: set[Op]) -> set[Op]:
    results = {value for op in ops for value in op.results}
    return {op for op in functions.working_ops(block) if results.intersection(op.inputs)}


def _kind(op: Op) -> tuple[object, ...]:
    types = (value.type for value in (*op.inputs, *op.results))
    return op.name, *op.settings.values(), *types, *(inner.name for inner in op.walk())


def _unrepeated(module: Module) -> list[Guess]:
    """A model repeats its layers. The bug is in what is not repeated, or in every copy."""
    candidates = functions.cuttable_functions(module)
    function = max(candidates, key=lambda op: len(op.blocks[0].ops), default=None)
    if not function or len(ops := functions.working_ops(function.blocks[0])) < _FEWEST_OPS_TO_RANK:
        return []
    block, kinds = function.blocks[0], {op: _kind(op) for op in ops}
    copies = Counter(kinds.values())
    unique = {op for op in ops if copies[kinds[op]] == 1}
    firsts = set({kinds[op]: op for op in reversed(ops)}.values())
    guesses = [unique, firsts | _producers(block, firsts) | _users(block, unique)]
    return [(function, kept) for kept in guesses if 0 < len(kept) <= len(ops) // 2]


UNREPEATED = Pass("unrepeated", _unrepeated, _keep, first_that_works)
