"""Drops arguments, parameters with the arguments that fill them, and annotations."""

from collections.abc import Iterator

import libcst as cst
import libcst.matchers as m

from reducers.python.program import Edit, Script, editing, removed
from reducers.search import one_by_one


def _arguments(script: Script) -> Iterator[Edit]:
    """Not one before another that goes by position: that would take its meaning."""
    for call in script.nodes(cst.Call):
        positional = [arg for arg in call.args if not arg.keyword]
        yield from ({arg: removed} for arg in call.args if arg not in positional[:-1])


def _parameters(script: Script) -> Iterator[Edit]:
    for function in script.nodes(cst.FunctionDef):
        name = m.Name(function.name.value)
        callee = m.Call(name | m.Attribute(attr=name))
        calls = [call for call in script.nodes(cst.Call) if m.matches(call, callee)]
        listed = [each for each in function.params.params if each.name.value not in ("self", "cls")]
        for position, parameter in enumerate(listed):
            filling = (arg for call in calls for arg in _filling(call, position, parameter))
            yield dict.fromkeys([parameter, *filling], removed)


def _filling(call: cst.Call, position: int, parameter: cst.Param) -> Iterator[cst.Arg]:
    for at, arg in enumerate(call.args):
        if arg.keyword.value == parameter.name.value if arg.keyword else at == position:
            yield arg


def _annotations(script: Script) -> Iterator[Edit]:
    for function in script.nodes(cst.FunctionDef):
        if function.returns:
            yield {function: lambda node: node.with_changes(returns=None)}
    for parameter in script.nodes(cst.Param):
        if parameter.annotation:
            yield {parameter: lambda node: node.with_changes(annotation=None)}
    for binding in script.nodes(cst.AnnAssign):
        if binding.value:
            yield {binding: lambda node: cst.Assign([cst.AssignTarget(node.target)], node.value)}


ARGUMENTS = editing("arguments", _arguments, one_by_one)
PARAMETERS = editing("parameters", _parameters, one_by_one)
ANNOTATIONS = editing("annotations", _annotations)
