"""Finds the names and texts in IR that are the model's own, and puts plain ones in their place."""

import functools
import mmap
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from reducers.brackets import STRING
from reducers.mlir import functions
from reducers.mlir.ir import Op
from reducers.mlir.module import Module

_TOKEN = re.compile(
    rf"@(?P<symbol>{STRING}|[\w$.-]+)"
    rf"|resource<(?P<resource>{STRING}|[^<>]+)>"
    rf"|parameter\.named<(?:{STRING}::)?(?P<parameter>{STRING})"
    rf"|(?P<text>{STRING})"
)
_KEY = re.compile(r"[{,] ?([A-Za-z_][\w.]*)(?= = |[,}])")
_WORD = re.compile(r"[\w.+-]+")
_PLAIN = re.compile(
    r"main|__elided__|0x.*|(?:text|resource|parameter|func|global|module)\d+|", re.S
)
# They say which op it is, or are checked by a framework or by a backend.
_SETTING_KEYS = ("sym_name", "sym_visibility", "call_target_name", "torch.onnx.")
_OPSET_KEY = "torch.onnx_meta.opset"
_SETTING_OPS = ("torch.operator", "torch.constant.str", "torch.constant.device")
_SETTING_VALUES = re.compile(r"\[?#(?:hal\.(?:device|executable)\.target|iree_)")
_STAYING = re.compile(
    r'(?:call_target_name = |parameter\.named<(?="[^"]*"::)'
    r'|(?P<setting>torch\.onnx\.\w+ = \[?|constant\.str"\(\) <?\{value = ))"(?P<text>[^"]+)"'
)
_MOST_TRIED_SINGLY = 5


class NameKind(StrEnum):
    SYMBOL = "symbol"
    RESOURCE = "resource"
    PARAMETER = "parameter"
    TEXT = "text"
    ATTRIBUTE = "attribute"


@dataclass(frozen=True)
class OwnName:
    """A name or a text as the IR spells it, without quotes, and what can stand for it."""

    kind: NameKind
    text: str
    plain: str


def own_names(module: Module, binaries: Sequence[Path]) -> list[OwnName]:
    """All that is not known to be the compiler's. `binaries` hold the words that it knows."""
    found: dict[tuple[NameKind, str], str] = {}
    entries = functions.entry_points(module)
    has_main = any(op.symbol == "main" for op in module.root.walk())
    for op in module.root.walk():
        # A function with no body is something else's, and its name may be the cause.
        if op.symbol and (op.blocks or not op.get("function_type")):
            is_main = entries == [op] and not has_main
            stem = "main" if is_main else f"{op.name.rpartition('.')[2]}{len(found)}"
            found.setdefault((NameKind.SYMBOL, op.symbol), stem)
        for kind, text in _in_settings(op, tuple(binaries)):
            found.setdefault((kind, text), f"{kind}{len(found)}")
    return [OwnName(*key, plain) for key, plain in found.items() if not _PLAIN.fullmatch(key[1])]


def texts_that_stay(module: Module, binaries: Sequence[Path]) -> Iterator[str]:
    """The texts that are never replaced, since they say what an op does, and are the model's."""
    for found in _STAYING.finditer(module.text):
        is_setting = found["setting"] and _is_known(found["text"], tuple(binaries))
        if not is_setting and "->" not in found["text"]:  # That is an equation of einsum.
            yield found["text"]


def _in_settings(op: Op, binaries: tuple[Path, ...]) -> Iterator[tuple[NameKind, str]]:
    for key, value in op.settings.items():
        is_setting = key.startswith((*_SETTING_KEYS, _OPSET_KEY)) or _SETTING_VALUES.match(value)
        is_inherent = key in op.properties and not key.endswith("_attrs")
        if not (is_setting or is_inherent):
            keys = (key, *_KEY.findall(re.sub(STRING, "", value)))
            if not all(_is_known(each, binaries) for each in keys):
                yield NameKind.ATTRIBUTE, key
        for token in _TOKEN.finditer(value):
            kind = NameKind(token.lastgroup or "")
            text = token[kind].strip('"')
            if kind in (NameKind.RESOURCE, NameKind.PARAMETER):
                yield kind, text
            elif kind is NameKind.TEXT and not is_setting and op.name not in _SETTING_OPS:
                is_word = is_inherent and _WORD.fullmatch(text) and not _PLAIN.fullmatch(text)
                if not (is_word and _is_known(text, binaries)):
                    yield kind, text


@functools.cache
def _is_known(word: str, binaries: tuple[Path, ...]) -> bool:
    """Whether the compiler has the word among its own strings."""
    for path in reversed(binaries):
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if data.find(word.encode()) >= 0:
                return True
    return False


def subsets_to_replace(names: Sequence[OwnName]) -> list[tuple[OwnName, ...]]:
    """All of them, then all but what the failure may need, and last none."""
    groups = [[each] for each in names] if len(names) <= _MOST_TRIED_SINGLY else []
    groups += [[each for each in names if each.kind is kind] for kind in NameKind]
    symbols = tuple(each for each in names if each.kind is NameKind.SYMBOL)
    fewer = (tuple(each for each in names if each not in group) for group in [[], *groups])
    return list(dict.fromkeys([*fewer, symbols, ()]))


def plain_names(names: Collection[OwnName], kind: NameKind) -> dict[str, str]:
    return {each.text: each.plain for each in names if each.kind is kind}


def with_plain_names(module: Module, names: Collection[OwnName]) -> Module:
    """The module with each of `names` replaced. An attribute is dropped."""
    plain = {kind: plain_names(names, kind) for kind in NameKind}

    def token(found: re.Match[str]) -> str:
        kind = NameKind(found.lastgroup or "")
        if not (new := plain[kind].get(found[kind].strip('"'))):
            return found[0]
        new = f'"{new}"' if kind in (NameKind.PARAMETER, NameKind.TEXT) else new
        start, end = (at - found.start() for at in found.span(kind))
        return found[0][:start] + new + found[0][end:]

    def renamed(op: Op) -> Op:
        changes: dict[str, str | None] = {
            key: None if key in plain[NameKind.ATTRIBUTE] else _TOKEN.sub(token, value)
            for key, value in op.settings.items()
        }
        if op.symbol:
            changes["sym_name"] = f'"{plain[NameKind.SYMBOL].get(op.symbol, op.symbol)}"'
        return op.changing(changes).rewriting(lambda inner: [renamed(inner)])

    def with_plain_keys(blobs: Mapping[str, str]) -> dict[str, str]:
        return {plain[NameKind.RESOURCE].get(k.strip('"'), k): blob for k, blob in blobs.items()}

    resources = {dialect: with_plain_keys(blobs) for dialect, blobs in module.resources.items()}
    return replace(module, root=renamed(module.root), resources=resources) if names else module
