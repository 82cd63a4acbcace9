"""Works out, from how ops use them, which dimensions must change together.

Ops are known by what their names suggest, so that new dialects mostly work. A wrong guess costs
one rejected candidate, except in torch, whose shapes nothing verifies: there, dimensions that no
rule explains stay as they are.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from reducers.mlir.attributes import elements, indexing_maps, integers, is_splat
from reducers.mlir.functions import is_function
from reducers.mlir.ir import Op, Value
from reducers.mlir.shapes.relations import Dim, Product, Relation, Sizes, Sliding, Sum, Within
from reducers.mlir.types import dims_of

_MIXES_AXES = re.compile(r"matmul|dot|mm\b|gemm|linear|conv(?!ert)|transpose|permute|attention")
_RESHAPES = re.compile(r"reshape|expand_shape|collapse_shape|view|flatten|squeeze")
_SLIDES = re.compile(r"conv(?!ert)|pool|pad\b|pad_|pad\dd|reduce_window")
_SLICES = re.compile(r"slice|subview")
_JOINS = re.compile(r"concat|aten\.cat")


def meaning(op: Op) -> str:
    """The op's name, with that of the ONNX op that it may stand for."""
    return f"{op.name} {op.get('name') or ''}".replace('"', "").lower()


class Dimensions:
    """`0` and `?` are left out, and so never change."""

    def __init__(self, root: Op) -> None:
        self.sizes = {dim: size for value in root.defined() for dim, size in _static(value)}
        self._parent: dict[Dim, Dim] = {}
        self._fixed: set[Dim] = set()
        self._relations: list[Relation] = []
        self._producer = {value: op for op in root.walk() for value in op.results}
        for op in root.walk():
            if not is_function(op) and not op.is_terminator:
                self._learn(op)

    def group(self, dim: Dim) -> Dim:
        while (parent := self._parent.get(dim, dim)) != dim:
            self._parent[dim] = self._parent.get(parent, parent)
            dim = parent
        return dim

    def shrinkable(self) -> list[Dim]:
        """One dimension of each group that can change, the largest first."""
        groups = {self.group(dim) for dim, size in self.sizes.items() if size > 1}
        groups -= {self.group(dim) for dim in self._fixed}
        return sorted(groups, key=lambda dim: (-self.sizes[dim], dim))

    def solve(self, wanted: Mapping[Dim, int]) -> Sizes | None:
        """Sizes that grant as many of the wishes as fit together, or None if none does."""
        sizes = Sizes(self.sizes, self.group)
        sizes.settled = {self.group(dim): self.sizes[dim] for dim in self._fixed}
        granted = False
        for dim, size in wanted.items():
            before = dict(sizes.settled)
            if sizes.settle(dim, size) and self._repair(sizes):
                granted = True
            else:
                sizes.settled = before
        return sizes if granted else None

    def _repair(self, sizes: Sizes) -> bool:
        while broken := next((r for r in self._relations if not r.holds(sizes)), None):
            if not broken.repair(sizes):
                return False
        return True

    def _tie(self, keyed: Iterable[tuple[object, Dim]]) -> None:
        first: dict[object, Dim] = {}
        for key, dim in keyed:
            self._parent[self.group(dim)] = self.group(first.setdefault(key, dim))

    def _learn(self, op: Op) -> None:
        values = self._tensors(op)
        dims = [(dim, size) for value in values for dim, size in _static(value)]
        name = meaning(op)
        if op.dialect == "torch":
            numbers = self._constant_operands(op)
            self._fixed.update(dim for dim, size in dims if size in numbers)
        if any(not is_splat(found[0]) for found in map(elements, _values_of(op)) if found):
            self._fixed.update(dim for dim, _ in dims)
        elif maps := indexing_maps(op.get("indexing_maps")):
            self._learn_maps(op, maps)
        elif len({dims_of(value.type) for value in values}) == 1 and not _MIXES_AXES.search(name):
            self._tie((dim[1], dim) for dim, _ in dims)
        elif len(values) > 1 and not (op.results and self._learn_rule(op, name, values)):
            self._tie((size, dim) for dim, size in dims if size > 1)
            given = {
                size for value in values if value not in op.results for _, size in _static(value)
            }
            if op.dialect == "torch" and any(size not in given | {1} for _, size in dims):
                self._fixed.update(dim for dim, _ in dims)

    def _tensors(self, op: Op) -> list[Value]:
        """The tensors that an op handles, less those that only hold its settings."""
        values: list[Value] = []
        for operand in op.operands:
            maker = self._producer.get(operand)
            if operand.type.startswith("!torch.list") and maker:
                values += maker.operands
            elif op.dialect == "torch" and maker and any(map(integers, _values_of(maker))):
                self._fixed.update(dim for dim, _ in _static(operand))
            else:
                values.append(operand)
        for block in op.blocks:
            values += (*block.arguments, *(block.ops[-1].operands if block.ops else ()))
        if op.results and op.results[0].type.startswith("!torch.list"):
            return []
        return [value for value in (*values, *op.results) if dims_of(value.type)]

    def _constant_operands(self, op: Op) -> set[int]:
        numbers = {n for value in op.settings.values() for n in re.findall(r"(\d+) : si64", value)}
        for maker in filter(None, map(self._producer.get, op.operands)):
            if maker.name == "torch.prim.ListConstruct":
                numbers.update(self._constant_operands(maker))
            for value in _values_of(maker):
                numbers.update(integers(value) or re.findall(r"^(\d+) : i64", value))
        return set(map(int, numbers)) - {1}

    def _learn_maps(self, op: Op, maps: list[list[str]]) -> None:
        loops = defaultdict(list)
        indexed = [
            *zip(op.operands, maps, strict=False),
            *zip(op.results[::-1], maps[::-1], strict=False),
        ]
        for value, expressions in indexed:
            for dim, _ in _static(value):
                if dim[1] < len(expressions):
                    loops[expressions[dim[1]]].append(dim)
        self._tie((expression, dim) for expression, dims in loops.items() for dim in dims)
        for expression in [e for e in loops if not re.fullmatch(r"d\d+", e)]:
            for part in (expression, *re.findall(r"d\d+", expression)):
                self._fixed.update(loops.get(part, ()))

    def _learn_rule(self, op: Op, name: str, values: Sequence[Value]) -> bool:
        source, result = values[0], values[-1]
        if _RESHAPES.search(name):
            return self._learn_reshape(source, result)
        if name.startswith("tensor.insert_slice") or "update_slice" in name:
            source, result = (result, source) if "insert" in name else (source, values[1])
            self._tie((dim[1], dim) for v in values if v != result for dim, _ in _static(v))
        if len(dims_of(source.type)) != len(dims_of(result.type)):
            return False
        pairs = [(dim, (result.id, dim[1])) for dim, _ in _static(source)]
        changed = [(a, b) for a, b in pairs if self.sizes[a] != self.sizes.get(b, self.sizes[a])]
        if _SLIDES.search(name):
            self._learn_sliding(op, values, changed)
        elif _SLICES.search(name) and op.dialect != "torch":
            self._relations += [Within(part, whole) for whole, part in changed]
            self._tie(
                (a, d) for a, b in pairs if (a, b) not in changed for d in (a, b) if b in self.sizes
            )
        elif _JOINS.search(name) and len(changed) == 1:
            axis = changed[0][0][1]
            self._tie((d[1], d) for value in values for d, _ in _static(value) if d[1] != axis)
            parts = tuple((value.id, axis) for value in values[:-1])
            if all(part in self.sizes for part in parts):
                self._relations.append(Sum(parts, (result.id, axis)))
        else:
            return False
        return True

    def _learn_reshape(self, source: Value, result: Value) -> bool:
        """Pairs the shortest runs of dimensions that hold equally many elements."""
        left, right = ([item for item in _static(v) if item[1] > 1] for v in (source, result))
        while left and right:
            runs: tuple[list[Dim], list[Dim]] = ([], [])
            products = [1, 1]
            while not runs[0] or products[0] != products[1]:
                side = int(products[1] < products[0])
                if not (remaining := (left, right)[side]):
                    return False
                dim, size = remaining.pop(0)
                runs[side].append(dim)
                products[side] *= size
            self._relations.append(Product(tuple(runs[0]), tuple(runs[1])))
        return True

    def _learn_sliding(
        self, op: Op, values: Sequence[Value], changed: list[tuple[Dim, Dim]]
    ) -> None:
        result = values[-1]
        outputs = [value for value in values[1:] if value.type == result.type]
        kernels = [v for v in values[1:] if v not in outputs] if "conv" in meaning(op) else []
        channels = {size for kernel in kernels for _, size in _static(kernel)}
        spatial = [(a, b) for a, b in changed if not {self.sizes[a], self.sizes[b]} <= channels]
        sliding = {dim for pair in spatial for dim in pair}
        self._tie((dim[1], dim) for value in outputs for dim, _ in _static(value))
        others = (item for value in (values[0], *kernels, result) for item in _static(value))
        self._tie((size, dim) for dim, size in others if dim not in sliding and size > 1)
        shared = {size for value in (values[0], result) for _, size in _static(value)}
        for window in (value for value in values[1:] if value not in outputs):
            self._fixed.update(dim for dim, size in _static(window) if size not in shared)
        for source, target in spatial:
            before, after = self.sizes[source], self.sizes[target]
            stride = 1 if "pad" in meaning(op) else max(round(before / after - 0.25), 1)
            # Reflecting and wrapping need more input than padding.
            least = (after - before) // 2 + 1 if op.dialect == "torch" else 1
            self._relations.append(Sliding(source, target, stride, least))


def _static(value: Value) -> list[tuple[Dim, int]]:
    return [((value.id, axis), size) for axis, size in enumerate(dims_of(value.type)) if size]


def _values_of(op: Op) -> list[str]:
    return [
        attribute for key, attribute in op.settings.items() if key.endswith(("value", "values"))
    ]
