"""Tells a wrong result from one that the program leaves undefined.

The program is lowered until every op on numbers is a scalar one of `arith`. Each op that can give
poison is then made to give a marker in its place. A result that the marker reaches is undefined.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from reducers.mlir.functions import fresh_ids
from reducers.mlir.ir import Module, Op, Value, op_name
from triage.core.case import Build, Call, Command
from triage.execution.references.builds import building
from triage.execution.runner import MODULE, Runner
from triage.execution.runtime.comparison import Comparison, difference
from triage.execution.runtime.compiled import Compiled
from triage.execution.runtime.values import Array
from triage.projects.iree.tools import COMPILE_TO, INPUT_TYPE
from triage.system import process

_MARKERS = (77, 0)
_OUT_OF_RANGE = "converts NaN or an out-of-range number to an integer"
_SHIFTS_TOO_FAR = "shifts by the width of its type or more"
_DIVIDES_BY_ZERO = "divides an integer by zero"
_UNDEFINED = (
    "The program {}, which is poison, and every element that differs depends on it. The result is "
    "undefined, so this is no bug of the compiler's."
)
_HAZARDS = {
    re.compile(r"arith\.fpto[su]i"): _OUT_OF_RANGE,
    re.compile(r"arith\.sh(?:li|r[su]i)"): _SHIFTS_TOO_FAR,
    re.compile(r"arith\.(?:(?:ceil|floor)?div|rem)[su]i"): _DIVIDES_BY_ZERO,
}
_INTEGER = re.compile(r"[ xs,<](?:[su]?i(?:4|8|16|32|64))\b")
_UGE, _EQ, _UNORDERED_GE, _UNORDERED_LE, _UNORDERED_LT = 9, 0, 10, 12, 11


def doubts(module: Compiled, call: Call, compared: Sequence[Comparison]) -> tuple[str, ...]:
    """A sentence on the poison that reaches every wrong element, if there is such."""
    if not (module.runner.seeks_poison and difference(compared)):
        return ()
    if not (module.outline and any(map(_may_give_poison, module.outline.root.walk()))):
        return ()
    build = call.reference if isinstance(call.reference, Build) else None
    build = build if build and not build.toolchain else Build(module.command, call.flags)
    with process.scratch() as folder:
        if not (lowered := _lowered(module, build.compile, folder)):
            return ()
        present = {_hazard(op) for op in lowered.root.walk()}
        for hazard in filter(present.__contains__, _HAZARDS.values()):
            marked = [_marked(lowered, hazard, marker) for marker in _MARKERS]
            runs = module.runner.map(partial(_results, module.outline, build, call), marked)
            if all(runs) and all(_is_reached(each, runs) for each in compared):
                return (_UNDEFINED.format(hazard),)
    return ()


def _may_give_poison(op: Op) -> bool:
    """Poison that only the lowering of an op brings in is the compiler's fault."""
    if not any(_INTEGER.search(f" {value.type}") for value in op.results):
        return False
    converts = any(re.search(r"f\d", value.type) for value in op.operands)
    return converts or bool(re.search(r"div|rem|mod|shift|sh[lr]", op_name(op), re.IGNORECASE))


def _is_reached(compared: Comparison, runs: Sequence[Sequence[Array]]) -> bool:
    one, other = (outputs[compared.index] for outputs in runs)
    reached, wrong = Comparison(0, one, other, compared.tolerance).wrong(), compared.wrong()
    return reached.size == wrong.size and not (wrong.ravel() & ~reached.ravel()).any()


def _lowered(module: Compiled, command: Command, folder: Path) -> Module | None:
    runner = module.runner
    if runner.compile(module.program, command.setting(f"{COMPILE_TO}=input"), folder).failure:
        return None
    return runner.read(folder / MODULE, command, folder / "tree", "--convert-elementwise-to-linalg")


def _results(
    outline: Module, build: Build, call: Call, runner: Runner, marked: Module
) -> Sequence[Array]:
    with process.scratch() as folder:
        marked.write(path := folder / "marked.mlir")
        lowered = replace(build, compile=build.compile.without(INPUT_TYPE))
        with building(runner, path, outline, lowered) as evaluate:
            return evaluate(call).outputs


def _hazard(op: Op) -> str | None:
    if not op.results or not re.fullmatch(r"i(?:8|16|32|64)", op.results[0].type):
        return None
    return next((words for name, words in _HAZARDS.items() if name.fullmatch(op.name)), None)


def _marked(module: Module, hazard: str, marker: int) -> Module:
    """The program with `marker` in place of the poison of each op that has this hazard."""
    ids = fresh_ids(module)

    def guarded(op: Op) -> list[Op] | None:
        if _hazard(op) != hazard:
            return None
        ops: list[Op] = []

        def add(name: str, type_: str, *operands: Value, **properties: str) -> Value:
            ops.append(Op(f"arith.{name}", operands, (Value(next(ids), type_),), (), properties))
            return ops[-1].results[0]

        def constant(number: object, type_: str) -> Value:
            return add("constant", type_, value=f"{number} : {type_}")

        def test(value: Value, predicate: int, number: object) -> Value:
            name = "cmpi" if value.type.startswith("i") else "cmpf"
            other = constant(number, value.type)
            return add(name, "i1", value, other, predicate=f"{predicate} : i64")

        *others, last = op.operands
        (result,), width = op.results, int(op.results[0].type[1:])
        if hazard == _OUT_OF_RANGE:
            wide = last if last.type in ("f32", "f64") else add("extf", "f32", last)
            is_signed = op.name.endswith("si")
            above = test(wide, _UNORDERED_GE, f"{2 ** (width - is_signed)}.0")
            least = f"-{2 ** (width - 1)}.0" if is_signed else "-1.0"
            below = test(wide, _UNORDERED_LT if is_signed else _UNORDERED_LE, least)
            is_poison = add("ori", "i1", above, below)
        else:
            is_poison = test(last, _UGE, width) if hazard == _SHIFTS_TOO_FAR else test(last, _EQ, 0)
            last = add("select", last.type, is_poison, constant(1, last.type), last)
        plain = add(op.name.removeprefix("arith."), result.type, *others, last)
        operands = (is_poison, constant(marker, result.type), plain)
        return [*ops, Op("arith.select", operands, (result,))]

    return module.with_root(module.root.rewriting(guarded))
