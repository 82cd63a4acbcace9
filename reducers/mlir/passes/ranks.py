"""Drops an axis from all the values that share it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from reducers.mlir.attributes import integers
from reducers.mlir.functions import pruned, with_current_types
from reducers.mlir.ir import Op, Value
from reducers.mlir.module import Module
from reducers.mlir.shapes.axes import Axes, Dropped, without_axes, without_strides
from reducers.mlir.shapes.dimensions import Dim, all_dims
from reducers.mlir.shapes.reshaping import reshaped
from reducers.mlir.types import dims_of
from reducers.model import Pass
from reducers.search import one_by_one


def _sites(module: Module) -> list[set[Dim]]:
    axes = Axes(module)
    groups = axes.droppable()
    # Where an op's axes are only guessed, or values were recorded, only a unit axis can go.
    units = [dims for dims in groups if all(axes.sizes[dim] == 1 for dim in dims)]
    known = [dims for dims in (units if module.data else groups) if not dims & axes.guessed]
    sites = [set[Dim]().union(*units, *known)]
    if guessed := [dims for dims in units if dims & axes.guessed]:
        for chosen in _same_positions(list(module.root.defined())):
            sites.append(set[Dim]().union(*(dims for dims in guessed if dims <= chosen)))
    return [dims for dims in sites + known if dims]


def _same_positions(values: Sequence[Value]) -> Iterator[set[Dim]]:
    """Guesses at axes that belong together: the nth of all values, and of those of top rank."""
    highest = max(len(dims_of(value.type)) for value in values)
    top = [value for value in values if len(dims_of(value.type)) == highest]
    for axis in range(highest):
        for some in (values, top):
            yield {dim for dim in all_dims(*some) if dim.axis == axis}


def _loses_all_its_axes(op: Op, dropped: Dropped) -> bool:
    """A reverse or a reduction over no axis is another program."""
    axes = integers(op.get("dimensions") or op.get("reduction_dims"))
    return bool(axes and op.operands) and set(axes or ()) <= set(dropped.get(op.operands[0], ()))


def _drop(module: Module, sites: Sequence[set[Dim]]) -> Module | None:
    dropped = {
        value: axes
        for value in module.root.defined()
        if (axes := [dim.axis for dim in all_dims(value) if dim in sites[0]])
    }
    if any(_loses_all_its_axes(op, dropped) for op in module.root.walk()):
        return None
    new_dims = {
        value: tuple(dim for axis, dim in enumerate(dims_of(value.type)) if axis not in axes)
        for value, axes in dropped.items()
    }
    data = {
        value.id: module.data[value.id].squeeze(tuple(axes))
        for value, axes in dropped.items()
        if value.id in module.data
    }
    smaller = reshaped(module, new_dims, partial(without_axes, dropped=dropped))
    by_id = {value.id: axes for value, axes in dropped.items()}
    root = smaller.root.mapping_values(lambda v: without_strides(v, by_id.get(v.id, ())))
    return replace(pruned(module, with_current_types(root)), data={**module.data, **data})


RANKS = Pass("ranks", _sites, _drop, one_by_one)
