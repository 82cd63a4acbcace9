"""A whole MLIR file as a program to reduce."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from numpy.typing import NDArray

from reducers.brackets import STRING
from reducers.mlir import weights
from reducers.mlir.ir import Op
from reducers.mlir.printer import lines_of, print_op
from reducers.mlir.types import SCALAR, plainest, shape_of

ALIAS_OR_STRING = re.compile(rf"{STRING}|[#!][A-Za-z_][\w$]*+(?![.<])")
_FILE_LOCATION = re.compile(rf"({STRING}):(\d+):(\d+)")

Place = tuple[str, int, int]


@dataclass(frozen=True, eq=False)
class Module:
    """A tree of ops, with the aliases, resources and recorded values that it refers to."""

    root: Op
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Locations, and whatever was too long to inline. Only those in use are printed."""
    resources: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Blobs by dialect and key. Only those in use are printed."""
    weights_file: Path | None = None
    prints_locations: bool = False
    data: Mapping[int, NDArray[Any]] = field(default_factory=dict)
    """What values held in a run, by id: the inputs, once they are cut into arguments."""

    def with_root(self, root: Op) -> Self:
        return replace(self, root=root)

    def write(self, path: Path) -> None:
        """Writes the generic form to `path`, with the weights put back."""
        weights.write_with_weights(self.text, self.weights_file, path)

    @cached_property
    def text(self) -> str:
        """The generic form, with markers in place of the weights."""
        body = print_op(self.root, locations=self.prints_locations)
        used = self._aliases_in(body)
        header = [f"{name} = {value}\n" for name, value in self.aliases.items() if name in used]
        text = "".join(header) + body
        return text + self._trailer(text)

    @cached_property
    def op_count(self) -> int:
        return sum(1 for _ in self.root.walk())

    @cached_property
    def size(self) -> tuple[int, ...]:
        """The key that a gain lowers: ops, values, elements, unusual element types, bytes."""
        types = [value.type for value in self.root.defined()]
        elements = sum(shape.elements for type_ in types if (shape := shape_of(type_)))
        scalars = {scalar for type_ in set(types) for scalar in SCALAR.findall(type_)}
        unusual = sum(scalar != plainest(scalar) for scalar in scalars)
        return self.op_count, len(types), elements, unusual, weights.full_length(self.text)

    @cached_property
    def digest(self) -> str:
        """A hash of the text, and of the recorded values of the functions' arguments."""
        digest = hashlib.sha256(self.text.encode())
        if self.data:
            for block in (block for op in self.root.children() for block in op.blocks):
                for value in block.arguments:
                    digest.update(self.data[value.id].tobytes() if value.id in self.data else b"-")
        return digest.hexdigest()

    def ops_at(self, line_numbers: Collection[int]) -> list[Op]:
        """The ops on these lines of `text`."""
        first = self.text[: self.text.index(f'"{self.root.name}"(')].count("\n") + 1
        lines = enumerate(lines_of(self.root), first) if line_numbers else ()
        return [op for number, (_, op) in lines if number in line_numbers]

    def places(self, op: Op) -> list[Place]:
        """The file positions that an op's location mentions."""
        texts = [op.location, *(self.aliases[name] for name in self._aliases_in(op.location))]
        return [
            (file[1:-1], int(line), int(column))
            for file, line, column in _FILE_LOCATION.findall(" ".join(texts))
        ]

    def _aliases_in(self, text: str) -> dict[str, None]:
        found: dict[str, None] = {}
        texts = [text] if self.aliases else []
        while texts:
            for name in ALIAS_OR_STRING.findall(texts.pop()):
                if name in self.aliases and name not in found:
                    found[name] = None
                    texts.append(self.aliases[name])
        return found

    def _trailer(self, text: str) -> str:
        if not self.resources:
            return ""
        used = set(re.findall(rf"resource<({STRING}|[^<>]+)>", text))
        sections = []
        for dialect, blobs in self.resources.items():
            if entries := [f"      {key}: {blob}" for key, blob in blobs.items() if key in used]:
                sections.append(f"    {dialect}: {{\n" + ",\n".join(entries) + "\n    }")
        listed = ",\n".join(sections)
        return f"{{-#\n  dialect_resources: {{\n{listed}\n  }}\n#-}}\n" if sections else ""
