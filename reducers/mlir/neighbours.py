"""Programs that differ from one in a single respect. Those that pass tell what its bug needs."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from reducers.mlir import functions
from reducers.mlir.attributes import splat
from reducers.mlir.functions import is_support, working_ops
from reducers.mlir.ir import Module, Op, Value, op_name
from reducers.mlir.passes.element_types import ELEMENT, retyped
from reducers.mlir.passes.lists import LISTS
from reducers.mlir.passes.ranks import RANKS
from reducers.mlir.passes.settings import ATTRIBUTES, PROPERTIES
from reducers.mlir.passes.sizes import ALL_SIZES, SIZES, all_sizes, resized
from reducers.mlir.passes.window import ARGUMENTS, WINDOW
from reducers.mlir.schedule import Passes
from reducers.mlir.shapes.reshaping import Dims, reshaped
from reducers.mlir.types import SCALAR, Shaped, dims_of, plainest, shape_of

_MOST_OPS = 3
_LONGEST_CONSTANT = 8
_SHRINKING: tuple[Passes, ...] = ((SIZES, ALL_SIZES), (RANKS,))
_ORDINARY_SIZES = {0: (1, 4), 1: (4,), None: (4, 1)}
_COMPUTED_SIZES = (2, 3, 1, 8, 5, 6, 7, 16)
_OPSET = "torch.onnx_meta.opset_version"
_OPSETS = ("21", "17", "12")


class Neighbour(NamedTuple):
    """An edit, and the sentence that is true if the edited program passes."""

    sentence: str
    apply: Callable[[Module], Module | None]
    is_guess: bool = False
    """Whether it is one of many, of which the verifier will reject most."""


Alternatives = list[Neighbour]
"""Ways to test one idea, of which the first that passes is enough."""


def portable_changes(module: Module) -> list[Neighbour]:
    """Changes of an odd type or an empty size, which apply to any part of the program too."""
    return [each[0] for each in (*_types(module), _resizings(module, 0)) if each]


def neighbours(module: Module) -> list[Alternatives]:
    """The ideas to test, those first that most often name a trigger."""
    if module.data:  # Recorded values have their types and their shapes, and can only be cut.
        return [*_types(module), *_smaller_shapes(module), *_ops(module)]
    ideas = [_resizings(module, 0), *_types(module), _resizings(module, None)]
    ideas += [*_constant_operands(module), *_variable_operands(module), *_ops(module)]
    ideas += [*_smaller_shapes(module), _resizings(module, 1), *_higher_rank(module)]
    return [*ideas, *_settings(module), *_opsets(module), *_loop_operands(module)]


def _types(module: Module) -> Iterator[Alternatives]:
    scalars = {name for value in module.root.defined() for name in ELEMENT.findall(value.type)}
    for old in sorted(scalars - {"f32", "i32", "si32"}):
        for new in _usual_types(old)[: 1 if module.data else None]:
            change = partial(retyped, replacements={old: new})
            yield [Neighbour(f"It fails for {old}, and passes for {new}.", change)]


def _usual_types(scalar: str) -> list[str]:
    """The types that are more usual in one respect: the width, the sign or the format."""
    if integer := re.fullmatch(r"([su]?)i(\d+)", scalar):
        near = [f"{integer[1]}i32", *[f"i{integer[2]}"] * (integer[1] == "u")]
    else:
        near = [plainest(scalar), *{"f16": ["bf16"], "bf16": ["f16"]}.get(scalar, [])]
    return [each for each in near if each != scalar]


def _resizings(module: Module, old: int | None) -> Alternatives:
    what = "a dynamic size" if old is None else f"a size of {old}"
    sentence = f"It fails only with {what}: it passes with {{}} in its place."
    sizes = _ORDINARY_SIZES[old] if old in all_sizes(module) else ()
    found = [Neighbour(sentence.format(n), partial(resized, replacements={old: n})) for n in sizes]
    # An op such as a convolution or a concatenation has a result of another size than its input.
    for computed in _COMPUTED_SIZES if sizes and old is None else ():
        change = partial(resized, replacements={old: 4}, computed={old: computed})
        found.append(Neighbour(sentence.format(4), change))
    if sizes and old == 0:  # An empty window makes a result larger than its input.
        ones = dict.fromkeys(all_sizes(module) - {None}, 1)
        found.append(Neighbour(sentence.format(1), partial(resized, replacements=ones)))
    return [each._replace(is_guess=old is None) for each in found]


def _higher_rank(module: Module) -> Iterator[Alternatives]:
    shapes = {value: shape for value in module.root.defined() if (shape := shape_of(value.type))}
    if vectors := {value: (4,) for value, shape in shapes.items() if not shape.dims}:
        larger = reshaped(module, vectors)
        yield [_already("It fails at rank 0, and passes at rank 1.", larger)]


def _smaller_shapes(module: Module) -> Iterator[Alternatives]:
    """The largest of the smaller programs comes first, since it says most about the threshold."""
    for passes in _SHRINKING:
        made = filter(None, (p.apply(module, [site]) for p in passes for site in p.sites(module)))
        yield [
            _already(f"It fails at {change[0]}, and passes at {change[1]}.", each)
            for each in sorted(made, key=lambda each: each.size, reverse=True)
            if (change := _largest_change(module, each))
        ]


def _already(sentence: str, made: Module | None) -> Neighbour:
    return Neighbour(sentence, lambda _: made)


def _largest_change(before: Module, after: Module) -> list[str]:
    """The old and the new shape of the changed value of highest rank, if there is one."""
    new = {value.id: dims_of(value.type) for value in after.root.defined()}
    pairs = ((dims_of(value.type), new.get(value.id)) for value in before.root.defined())
    changed = [(old, now) for old, now in pairs if now is not None and now != old]
    return list(map(_spelled, max(changed, key=lambda pair: len(pair[0]), default=())))


def _spelled(dims: Dims) -> str:
    sizes = "x".join("?" if dim is None else str(dim) for dim in dims)
    return f"size {sizes}" if len(dims) == 1 else sizes or "rank 0"


def _working(module: Module) -> list[Op]:
    entries = functions.straight_entry_points(module)
    return [op for entry in entries for op in working_ops(entry.blocks[0])]


def _ops(module: Module) -> Iterator[Alternatives]:
    ops = _working(module)
    if 1 < len(ops) <= _MOST_OPS and len(set(map(op_name, ops))) == len(ops):
        for op in ops:
            yield [_already(f"It passes without {op_name(op)}.", WINDOW.apply(module, [op]))]


def _loop_operands(module: Module) -> Iterator[Alternatives]:
    for slot in LISTS.sites(module):
        if slot.op.dialect == "scf" and slot.operands:
            sentence = f"It passes if {slot.op.name} does not carry operand {min(slot.operands)}."
            yield [_already(sentence, LISTS.apply(module, [slot]))]


def _operand_name(module: Module, value: Value) -> str | None:
    users = (op for op in module.root.walk() if value in op.operands and not op.is_terminator)
    return next((f"operand {op.operands.index(value)} of {op_name(op)}" for op in users), None)


def _constant_operands(module: Module) -> Iterator[Alternatives]:
    """An op's first operand is its data, and as a constant would have it folded away."""
    data = {op.operands[0] for op in _working(module) if op.operands}
    unused_id = 1 + max((value.id for value in module.root.defined()), default=0)
    for entry in functions.straight_entry_points(module):
        # One argument may stand for several operands, so each is replaced by itself.
        uses = ((op, *each) for op in entry.walk() for each in enumerate(op.operands))
        for op, at, value in uses:
            if value in entry.arguments and value not in data and not op.is_terminator:
                new = Value(unused_id, value.type)
                user = replace(op, operands=(*op.operands[:at], new, *op.operands[at + 1 :]))
                sentence = f"It fails only when operand {at} of {op_name(op)} is not constant."
                made = (module.replacing({op: [each, user]}) for each in _constants_for(new))
                yield [_already(sentence, each) for each in made]


def _constants_for(value: Value) -> list[Op]:
    """Torch's integers are often axes, which must suit the shapes, so several are tried."""
    shape, type_ = shape_of(value.type), value.type
    if not shape:
        is_number = type_ == "index" or SCALAR.fullmatch(type_)
        literal = splat(Shaped("tensor", (), type_)).removeprefix("dense<").partition(">")[0]
        typed = literal if type_ == "i1" else f"{literal} : {type_}"
        name, literals = "arith.constant", [typed] if is_number else []
    elif None in shape.dims or len(shape.dims) > 1 or shape.elements > _LONGEST_CONSTANT:
        return []
    elif not shape.container.startswith("!torch"):
        name, literals = "arith.constant", [splat(shape)]
    else:
        name, tensor = "torch.vtensor.literal", replace(shape, container="tensor")
        count = shape.elements
        lists = (list(range(count)), [1] * count, list(range(-count, 0)))
        numbers = [each if shape.dims else each[0] for each in lists]
        is_integer = shape.element.startswith("si")
        literals = [f"dense<{n}> : {tensor}" for n in numbers] if is_integer else [splat(tensor)]
    return [Op(name, (), (value,), properties={"value": literal}) for literal in literals]


def _variable_operands(module: Module) -> Iterator[Alternatives]:
    for op in filter(is_support, ARGUMENTS.sites(module)):
        if op.get("value") and (name := _operand_name(module, op.results[0])):
            sentence = f"It fails only when {name} is constant."
            yield [_already(sentence, ARGUMENTS.apply(module, [op]))]


def _settings(module: Module) -> Iterator[Alternatives]:
    ops = module.root.walk()
    of_onnx = [(op, k) for op in ops if op.operands for k in op.settings if "torch.onnx." in k]
    for op, key in (*of_onnx, *PROPERTIES.sites(module), *ATTRIBUTES.sites(module)):
        sentence = f"It passes without the attribute {key} of {op_name(op)}."
        yield [_already(sentence, ATTRIBUTES.apply(module, [(op, key)]))]


def _opsets(module: Module) -> Iterator[Alternatives]:
    for entry in functions.functions(module):
        own = (entry.get(_OPSET) or "").partition(" ")[0]
        sentence = f"It fails in opset {own}, and passes in opset {{}}."
        others = {n: entry.changing({_OPSET: f"{n} : si64"}) for n in _OPSETS if own and n != own}
        yield [_already(sentence.format(n), module.replacing({entry: [others[n]]})) for n in others]
