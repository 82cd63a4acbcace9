"""Measures both errors of the judge of results, on real architectures.

    python -m benchmarks.models.accuracy healthy [--seed N] [--count N] [MODEL...]
    python -m benchmarks.models.accuracy planted [--seed N] [--count N] [--blame N] [MODEL...]

A MODEL is a name such as bert-f16.onnx, or a pattern of names. `healthy` runs `repro` on `count`
sets of inputs for each. `planted` makes `count` ops of each wrong in turn, on IREE's side only, and
runs `blame` on the first few that are found. Imports and modules are kept in the cache folder.
"""

import argparse
import fnmatch
import hashlib
import itertools
import pickle
import shlex
import shutil
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import triage
from benchmarks.models.architectures import NAMES, exported, inputs_for
from reducers.mlir import functions
from reducers.mlir.functions import working_ops
from reducers.mlir.ir import Op, Value, op_name
from reducers.mlir.types import shaped
from triage.core.outcome import Passed
from triage.execution.references.table import evaluating
from triage.execution.runner import MODULE, Runner
from triage.execution.runtime.comparison import distance
from triage.execution.runtime.values import ValueType
from triage.sources.models import importing
from triage.system.files import cache_folder
from triage.workflows.blame import blame

FAULTS = ("scale", "row", "sign", "nan")
PLANTED = "planted"
MOST_ELEMENTS = 1 << 20
MATTERS = 10
"""A fault counts if it moves the result by this many times the error of the healthy build."""
KEPT = cache_folder("architectures")
real_compile, real_import = Runner.compile, importing.imported


def cached_import(frontend, model, runner, *more):
    if not (path := KEPT / f"{model.name}.import" / runner.toolchain.version).exists():
        if not (made := real_import(frontend, model, runner, *more)):
            return None
        shutil.copytree(made.program.parent, path)
        examples = tuple(path / each.name for each in made.examples)
        flags = tuple(each.replace(str(made.program.parent), str(path)) for each in made.run_flags)
        made = replace(made, program=path / made.program.name, examples=examples, run_flags=flags)
        (path / "imported").write_bytes(pickle.dumps(made))
    return pickle.loads((path / "imported").read_bytes())


def faulty_compile(runner, program, command, folder, stderr=None):
    """Compiles an op that is marked as planted wrongly. The reference ignores the mark."""
    if program.is_relative_to(KEPT):
        key = hashlib.sha256(f"{program} {command}".encode()).hexdigest()
        if not (kept := program.with_name(key)).exists():
            if (outcome := real_compile(runner, program, command, folder, stderr)).failure:
                return outcome
            shutil.copyfile(folder / MODULE, kept)
        shutil.copyfile(kept, folder / MODULE)
        return Passed()
    if f"{PLANTED} = ".encode() in program.read_bytes():
        module = runner.read(program, command, folder / "tree")
        ids = functions.fresh_ids(module)
        root = module.root.rewriting(lambda op: with_fault(op, ids) if op.get(PLANTED) else None)
        module.with_root(root).write(program := folder / "faulty.mlir")
    return real_compile(runner, program, command, folder, stderr)


def with_fault(op, ids):
    fault, seed = op.get(PLANTED).strip('"').split()
    result, random = op.results[0], np.random.default_rng(int(seed))
    shape, right = shaped(result.type), Value(next(ids), result.type)
    ops = [replace(op.changing({PLANTED: None}), results=(right, *op.results[1:]))]

    def add(name, type_, *operands, **properties):
        ops.append(Op(f"torch.{name}", operands, (Value(next(ids), type_),), (), properties))
        return ops[-1].results[0]

    def literal(array):
        data = ValueType.of(result.type).holding(array).array.tobytes().hex()
        value = f'dense<"0x{data}"> : {replace(shape, container="tensor")}'
        return add("vtensor.literal", result.type, value=value)

    def integers(number):
        constant = add("constant.int", "!torch.int", value=f"{number} : i64")
        return add("prim.ListConstruct", "!torch.list<int>", constant)

    factors, place = np.ones(shape.dims), tuple(map(random.integers, shape.dims))
    if fault == "row":
        factors[place[:-1]] = 0
        shifted = add("aten.roll", result.type, right, integers(1), integers(len(place) - 1))
        row = add("aten.mul.Tensor", result.type, shifted, literal(1 - factors))
        rest = add("aten.mul.Tensor", result.type, right, literal(factors))
        add("aten.add.Tensor", result.type, rest, row, ops[1].results[0])
    else:
        where, factor = {"scale": (..., 1.01), "sign": (place, -1), "nan": (place, np.nan)}[fault]
        factors[where] = factor
        add("aten.mul.Tensor", result.type, right, literal(factors))
    return [*ops[:-1], replace(ops[-1], results=(result,))]


def options_for(name, seed, folder):
    arrays = inputs_for(name, seed)
    for key, array in arrays.items():
        np.save(folder / f"{key}.npy", array)
    return triage.Options(jobs=1, inputs=tuple(str(folder / f"{key}.npy") for key in arrays))


def healthy(name, arguments, folder):
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        answer = triage.reproduce(exported(name), options_for(name, seed, folder))
        failure, outcome = answer.latest.failure, answer.latest.outcome
        print(name, seed, failure.message[:200] if failure else "passes", *outcome.notes[1:2])
        yield f"healthy: {failure.kind if failure else 'passes'}"
        if failure and not outcome.outputs:
            return


def planted(name, arguments, folder):
    options = options_for(name, arguments.seed, folder)
    run = triage.reproduce(exported(name), options).latest
    if run.failure:
        return
    case, runner, right = run.case, run.runner, run.outcome.outputs[0]
    with evaluating(runner, case.program, runner.outline(case), case.call.reference) as reference:
        truth = reference.precisely(run.outcome.call, None, "float32")[0]
    module = runner.read(case.program, case.command, folder / "whole")
    step = shlex.join(["iree-run-module", *case.call.flags]) if case.call.flags else None
    options = replace(options, against=case.call.reference.name, run=step)
    blamed = itertools.count()
    random = np.random.default_rng([arguments.seed, NAMES.index(name)])
    for op in random.choice(places(module), arguments.count):
        fault = f"{random.choice(FAULTS)} {random.integers(1 << 30)}"
        marked = replace(op, attributes={**op.attributes, PLANTED: f'"{fault}"'})
        root = module.root.replacing({op: [replace(marked, location=f'loc("{PLANTED}")')]})
        replace(module, root=root, prints_locations=True).write(path := folder / "model.mlir")
        seen = triage.reproduce(path, options).latest
        if not seen.outcome.outputs:
            print(name, op_name(op), fault, "does not run:", seen.failure.message[:200])
            yield "planted: does not run"
            continue
        change = distance(seen.outcome.outputs[0], right).max() / distance(right, truth).max()
        said = f"{'matters' if change >= MATTERS else 'too small'}, "
        said += "found" if seen.failure else "passes"
        print(name, op_name(op), fault, f"{change:.3g} times the healthy error:", said, flush=True)
        yield f"planted: {said}"
        if seen.failure and change >= MATTERS and next(blamed) < arguments.blame:
            first = blame(path, options).blame.first_wrong
            print("  blame:", first, first and first.reason, flush=True)
            yield f"blame: {'names it' if first and first.name == PLANTED else 'does not name it'}"


def places(module):
    """The ops that compute a tensor of floats from the inputs."""
    (function,) = functions.entry_points(module)
    reached, found = set(function.arguments), []
    for op in function.children():
        reached.update(op.results if reached.intersection(op.inputs) else ())
    for op in working_ops(function.blocks[0]):
        shape = op.results and op.results[0] in reached and shaped(op.results[0].type)
        if shape and shape.dims and "f" in shape.element and shape.elements <= MOST_ELEMENTS:
            found.append(op)
    return found


def main():
    reader = argparse.ArgumentParser(description=__doc__)
    reader.add_argument("kind", choices=["healthy", "planted"])
    reader.add_argument("models", nargs="*", default=["*"])
    for flag, default in (("--seed", 0), ("--count", 3), ("--blame", 1)):
        reader.add_argument(flag, type=int, default=default)
    arguments, counts = reader.parse_intermixed_args(), Counter()
    Runner.compile, importing.imported = faulty_compile, cached_import
    measure = healthy if arguments.kind == "healthy" else planted
    for name in (name for pattern in arguments.models for name in fnmatch.filter(NAMES, pattern)):
        with tempfile.TemporaryDirectory() as folder:
            counts.update(measure(name, arguments, Path(folder)))
    print(dict(sorted(counts.items())))


if __name__ == "__main__":
    main()
