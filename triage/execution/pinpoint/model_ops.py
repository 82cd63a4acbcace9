"""Names ops as the model's owner knows them: by their nodes, and by their Python lines."""

import re
from collections.abc import Collection, Iterable
from pathlib import PureWindowsPath

from reducers.mlir.functions import is_support
from reducers.mlir.ir import Module, Op, op_name
from reducers.mlir.locations import Mention, mentions
from triage.core.blame import ModelOp
from triage.core.outcome import Location
from triage.system.privacy import without_user

_MOST = 8
_FRAMEWORK = re.compile(r"[/\\](?:site|dist)-packages[/\\](?:torch|jax|flax)[/\\]")


def model_op(module: Module, op: Op) -> ModelOp:
    """The op with the first name in its location, else with the first place there."""
    found = mentions(module, op)
    names = [each.text for each in found if each.line is None and each.text]
    names += [_place(each) for each in found if each.line]
    python = [each for each in found if each.line and each.text.endswith(".py")]
    # The innermost line outside the framework is the layer's own; those further out only call it.
    python.sort(key=lambda at: bool(_FRAMEWORK.search(at.text)))
    name = without_user(names[0]) if names else ""
    return ModelOp(op_name(op), name, _place(python[0]) if python else None)


def model_ops(module: Module, ops: Iterable[Op]) -> tuple[ModelOp, ...]:
    """The first few of these ops whose locations name a node or a Python line."""
    named = (op for op in ops if any(map(_is_of_the_model, mentions(module, op))))
    return tuple(dict.fromkeys(model_op(module, op) for op in named))[:_MOST]


def _is_of_the_model(at: Mention) -> bool:
    return bool(at.text) and (at.line is None or at.text.endswith(".py"))


def holds(module: Module | None, name: str) -> bool:
    """Whether the module has an op of that name."""
    return module is not None and any(op.name == name for op in module.root.walk())


def computing_ops(module: Module) -> list[Op]:
    """The ops that make tensors of other values."""
    working = (op for op in module.root.walk() if not is_support(op))
    return [op for op in working if any("tensor<" in value.type for value in op.results)]


def ops_at(module: Module, locations: Collection[Location]) -> list[Op]:
    """The ops whose own place, or else whose name, is one of these locations."""
    wanted = {(PureWindowsPath(at.file).name, at.line, at.column) for at in locations if at.line}
    names = {at.file for at in locations if not at.line}
    lines = {at.line for at in locations}

    def is_there(op: Op) -> bool:
        found = mentions(module, op)
        if place := next((each for each in found if each.line), None):
            return (
                place.line in lines  # Paths are slow to take apart.
                and (PureWindowsPath(place.text).name, place.line, place.column) in wanted
            )
        return any(each.text in names for each in found)

    return [op for op in module.root.walk() if op.results and is_there(op)] if locations else []


def _place(place: Mention) -> str:
    return f"{PureWindowsPath(place.text).name}:{place.line}"  # It knows both kinds of slash.
