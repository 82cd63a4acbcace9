"""Random chains of edits, whose results are run by an interpreter that checks every access."""

import itertools
import operator
import random
import re
from pathlib import Path

import pytest

from reducers.mlir import functions, parser
from tests.reducers.run_pass import all_passes, iree_opt

PROGRAMS = sorted(Path(__file__).with_name("in_bounds").glob("*.mlir"))
ARITHMETIC = {"subi": operator.sub, "minsi": min, "cmpi": operator.lt}


class OutOfBoundsError(Exception):
    pass


def numbers(op, key):
    return [int(n) for n in re.findall(r"(?<![\w-])-?\d+", op.get(key) or "")]


def sizes(value):
    return [int(n) if n != "?" else None for n in re.findall(r"([\d?]+)x", value.type)]


def mixed(op, keys, operands):
    """Lists in which a negative number stands for the next operand."""
    dynamic = iter(operands)
    return [[n if n >= 0 else next(dynamic) for n in numbers(op, key)] for key in keys]


def accessed(op, indices):
    """The value that an op accesses, the offsets and the sizes."""
    whole = op.operands["store" in op.name or "insert" in op.name]
    if op.get("static_offsets"):
        return whole, *mixed(op, ["static_offsets", "static_sizes"], indices)
    rank = len(sizes(whole))
    if op.name == "flow.tensor.slice":
        if indices[rank:] != sizes(op.results[0]):
            raise OutOfBoundsError
        return whole, indices[:rank], indices[rank:]
    lanes = sizes(op.results[0]) if "transfer" in op.name else []
    return whole, indices, [1] * (rank - len(lanes)) + lanes


def trips(op, indices):
    if op.name == "scf.for":
        bounds = [indices[:3]]
    elif op.name == "affine.for":
        bounds = [[0, *numbers(op, "upperBoundMap"), 1]]
    else:
        keys = ["staticLowerBound", "staticUpperBound", "staticStep"]
        bounds = zip(*mixed(op, keys, indices), strict=True)
    return itertools.product(*(range(low, high, step or 1) for low, high, step in bounds))


def interpret(block, known):
    for op in block.ops:
        indices = [known[value] for value in op.operands if value in known]
        kind = op.name.rpartition(".")[2]
        if kind == "constant":
            known[op.results[0]] = numbers(op, "value")[0]
        elif kind in ARITHMETIC:
            known[op.results[0]] = ARITHMETIC[kind](*indices)
        elif kind in ("for", "forall"):
            for counters in trips(op, indices):
                interpret(
                    op.blocks[0], known | dict(zip(op.blocks[0].arguments, counters, strict=False))
                )
        elif kind == "in_parallel" or (kind == "if" and indices[0]):
            interpret(op.blocks[0], known)
        elif re.search("load|store|slice|transfer", kind):
            whole, offsets, lengths = accessed(op, indices)
            for offset, length, size in zip(offsets, lengths, sizes(whole), strict=True):
                if offset < 0 or length < 0 or (size and offset + length > size):
                    raise OutOfBoundsError


def can_run_in_bounds(function):
    """For some choice of its index arguments."""
    free = [value for value in function.arguments if value.type in ("index", "i1")]
    for choice in itertools.product((0, 1, 12, 10), repeat=len(free)):
        try:
            interpret(function.blocks[0], dict(zip(free, choice, strict=True)))
        except OutOfBoundsError:
            continue
        return True
    return False


def parsed(text):
    return parser.parse(iree_opt(text, "--mlir-print-op-generic"))


def edits(module):
    for each in all_passes().values():
        for site in each.sites(module):
            if (candidate := each.apply(module, [site])) and candidate.size < module.size:
                yield each.name, candidate


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_no_chain_of_edits_leaves_the_bounds(path):
    start, choose = parsed(path.read_text()), random.Random(0).choice
    for _ in range(12):
        module = start
        while candidates := list(edits(module)):
            by_pass = {}
            for name, candidate in candidates:
                is_in_bounds = all(map(can_run_in_bounds, functions.functions(candidate)))
                assert is_in_bounds, f"{name} made\n{candidate.text}of\n{module.text}"
                by_pass.setdefault(name, []).append(candidate)
            # The cuts would leave nothing to edit after a step or two.
            gentle = by_pass.keys() - {"symbols", "window", "unused", "bodies", "results"}
            module = choose(by_pass[choose(sorted(gentle or by_pass))])


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_the_interpreter_notices_sizes_that_shrank_alone(path):
    shrunk = re.sub(r"(?<=[<x])\d+x", "2x", parsed(path.read_text()).text)
    assert not all(map(can_run_in_bounds, functions.functions(parser.parse(shrunk))))
