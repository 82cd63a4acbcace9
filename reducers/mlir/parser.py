"""Reads MLIR's generic form as the tools print it: one op to a line.

This is not a parser for what people write. Leaving that to the toolchain under test is what lets
one small reader serve every dialect and release, and never hold the weights in memory.
"""

import itertools
import re
import sys
from collections import ChainMap
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from reducers.brackets import STRING, UnbalancedError, end_of_group, is_balanced, split_list
from reducers.mlir.ir import ALIAS_OR_STRING, Block, Module, Op, Region, Value
from reducers.mlir.types import signature_of
from reducers.mlir.weights import read_without_weights

DEEPEST = 500
_FRAMES_FOR_A_REGION = 20
_LONGEST_INLINED_ALIAS = 2000
_ALIAS = re.compile(r"([#!][\w$.-]+) = (.*)", re.DOTALL)
_HEAD = re.compile(r'(?:(%[^="]*) = )?"([^"]+)"\(([^)]*)\)(?:\[([^\]]*)\])?')
_LABEL = re.compile(r"\^[\w$.-]+")
_ENTRY = re.compile(rf"({STRING}|[^ ]+)(?: = (.*))?", re.DOTALL)
_RESOURCE = re.compile(rf' *({STRING}|[^ :]+): (\{{|".*"),?')


class ParseError(ValueError):
    """The text is not the generic form of one top-level op."""


class TooDeepError(ParseError):
    """Regions are nested more than `DEEPEST` deep."""


def _never_stop() -> None:
    pass


def read(path: Path, check: Callable[[], None] = _never_stop) -> Module:
    """Parses a file. The file must outlast the module, whose weights stay in it."""
    return replace(parse(read_without_weights(path), check), weights_file=path)


def parse(text: str, check: Callable[[], None] = _never_stop) -> Module:
    """Builds the module that a text in generic form describes.

    `check` is called for each op, and may raise to end a long parse.
    """
    body, _, trailer = text.partition("\n{-#\n")
    aliases: dict[str, str] = {}
    try:
        reader = _Reader(_statements(body, aliases), check)
        root = reader.op(reader.line())
        if next(reader.lines, None) is not None:
            raise ParseError("more than one top-level op")
        return Module(reader.link(root, ChainMap()), aliases, _resources(trailer))
    except (UnbalancedError, RecursionError) as error:
        raise ParseError(str(error)) from error


def _statements(text: str, aliases: dict[str, str]) -> Iterator[str]:
    """The lines of ops, with short aliases inlined. The other aliases go into `aliases`."""
    inlined: dict[str, str] = {}
    lines = (line.strip() for line in text.split("\n"))
    for line in lines:
        if inlined and ("#" in line or "!" in line):
            line = ALIAS_OR_STRING.sub(lambda name: inlined.get(name[0], name[0]), line)
        if line.startswith(("#", "!")):
            # A few attributes print over several lines.
            while not is_balanced(line) and (more := next(lines, None)) is not None:
                line += " " + ALIAS_OR_STRING.sub(lambda name: inlined.get(name[0], name[0]), more)
        if alias := _ALIAS.fullmatch(line):
            stays = alias[2].startswith("loc(") or len(alias[2]) > _LONGEST_INLINED_ALIAS
            (aliases if stays else inlined)[alias[1]] = alias[2]
        elif line and not line.startswith("//"):
            yield line


class _Reader:
    """Builds ops in which every mention of a value has an id of its own, for `link` to join."""

    def __init__(self, lines: Iterator[str], check: Callable[[], None]) -> None:
        self.lines = lines
        self._check = check
        self._names: list[str] = []
        self._depth = 0

    def line(self) -> str:
        self._check()
        if (line := next(self.lines, None)) is None:
            raise ParseError("the text ends inside an op")
        return line

    def op(self, line: str) -> Op:
        if not (head := _HEAD.match(line)):
            raise ParseError(f"expected an op: {line[:80]}")
        properties, rest = self._group(line[head.end() :], " <{")
        regions = []
        if rest == " ({":
            while not rest.startswith("})"):
                region, rest = self._region()
                regions.append(region)
            rest = rest[2:]
        attributes, rest = self._group(rest, " {")
        signature, location = _without_location(rest)
        if not signature.startswith(" : ("):
            raise ParseError(f"expected a function type: {signature[:80]}")
        inputs, outputs = signature_of(signature.removeprefix(" : "))
        return Op(
            head[2],
            self._values(head[3].split(", ") if head[3] else [], inputs),
            self._values(_result_names(head[1]), outputs),
            tuple(_LABEL.findall(head[4] or "")),
            _dictionary(properties[2:-2]),
            _dictionary(attributes[1:-1]),
            tuple(regions),
            location,
        )

    def _group(self, text: str, opening: str) -> tuple[str, str]:
        """The bracketed group that `text` starts with, if it does, and the rest."""
        while text.startswith(opening):
            try:
                end = end_of_group(text, 1)
            except UnbalancedError:
                text += " " + self.line()
            else:
                return text[1:end], text[end:]
        return "", text

    def _region(self) -> tuple[Region, str]:
        self._depth += 1
        if self._depth > DEEPEST:
            raise TooDeepError
        # Every walk of the tree recurses as this does.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), self._depth * _FRAMES_FOR_A_REGION))
        blocks: list[tuple[str, tuple[Value, ...], list[Op]]] = []
        while not (line := self.line()).startswith("}"):
            if label := _LABEL.match(line):
                blocks.append((label[0], self._block_arguments(line[label.end() :]), []))
                continue
            if not blocks:
                blocks.append(("^bb0", (), []))
            blocks[-1][2].append(self.op(line))
        self._depth -= 1
        return tuple(Block(label, values, tuple(ops)) for label, values, ops in blocks), line

    def _block_arguments(self, text: str) -> tuple[Value, ...]:
        listed = split_list(text[1 : end_of_group(text, 0) - 1]) if text.startswith("(") else []
        pairs = [_without_location(argument)[0].partition(": ") for argument in listed]
        return self._values([pair[0] for pair in pairs], [pair[2] for pair in pairs])

    def _values(self, names: list[str], types: list[str]) -> tuple[Value, ...]:
        if len(names) != len(types):
            raise ParseError(f"{len(names)} values but {len(types)} types")
        self._names += names
        return tuple(map(Value, itertools.count(len(self._names) - len(names)), types))

    def link(self, op: Op, scope: ChainMap[str, Value]) -> Op:
        """Points operands at their definitions, which may come later in the region."""
        self._check()
        regions = []
        for region in op.regions:
            defined = [value for block in region for value in block.arguments]
            defined += [value for block in region for inner in block.ops for value in inner.results]
            inner_scope = scope.new_child({self._names[value.id]: value for value in defined})
            linked = ((block, [self.link(op, inner_scope) for op in block.ops]) for block in region)
            regions.append(tuple(replace(block, ops=tuple(ops)) for block, ops in linked))
        try:
            operands = tuple(scope[self._names[value.id]] for value in op.operands)
        except KeyError as error:
            raise ParseError(f"{error} is never defined") from error
        return replace(op, operands=operands, regions=tuple(regions))


def _result_names(text: str | None) -> list[str]:
    names = []
    for name, count in re.findall(r"(%[^:, ]+)(?::(\d{1,6}))?", text or ""):
        names += [f"{name}#{index}" for index in range(int(count))] if count else [name]
    return names


def _without_location(text: str) -> tuple[str, str]:
    for match in re.finditer(r" loc\(", text):
        if is_balanced(text[: match.start()]):
            return text[: match.start()], text[match.start() + 1 :]
    return text, ""


@lru_cache(maxsize=1 << 12)
def _dictionary(text: str) -> dict[str, str]:
    entries = [_ENTRY.fullmatch(entry) for entry in split_list(text)]
    if not all(entries):
        raise ParseError(f"expected attributes: {text[:80]}")
    return {entry[1]: entry[2] or "" for entry in entries if entry}


def _resources(trailer: str) -> dict[str, dict[str, str]]:
    resources: dict[str, dict[str, str]] = {}
    section = ""
    for line in trailer.partition("external_resources")[0].splitlines():
        if entry := _RESOURCE.fullmatch(line):
            if entry[2] == "{":
                section = entry[1]
            else:
                resources.setdefault(section, {})[entry[1]] = entry[2]
    return resources
