"""Takes the user's own names, values and parameters out of a case, and lists what stays."""

import functools
import mmap
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from reducers.brackets import STRING
from reducers.mlir import functions
from reducers.mlir.ir import Module, Op
from reducers.mlir.weights import read_without_weights
from reducers.model import Program
from reducers.text import Text
from triage.core.case import Case, ToolCase
from triage.execution.runner import Runner
from triage.execution.runtime.comparison import is_float
from triage.execution.runtime.entry import public_arguments
from triage.execution.runtime.seeded_parameters import entries_of
from triage.execution.runtime.values import ValueType
from triage.projects.flag_roles import files_read, paths_read, with_each_path
from triage.projects.table import runtime_of
from triage.reduction.problem import AnyProblem
from triage.reduction.problems.model_file import ModelFile
from triage.system import process
from triage.system.progress import counted

_NAMED = re.compile(r'parameter\.named<(?:"[^"]*"::)?"([^"]*)"[^\n]*? : (tensor<[^>]*>+)')
C = TypeVar("C", bound=Case)
_ARCHIVES = (".irpa", ".safetensors", ".gguf")
_TOKEN = re.compile(
    rf"@(?P<symbol>{STRING}|[\w$.-]+)"
    rf"|resource<(?P<resource>{STRING}|[^<>]+)>"
    rf"|parameter\.named<(?:{STRING}::)?(?P<parameter>{STRING})"
    rf"|(?P<text>{STRING})"
)
_KEY = re.compile(r"[{,] ?([A-Za-z_][\w.]*)(?= = |[,}])")
_WORD = re.compile(r"[\w.+-]+")
_PLAIN = re.compile(r"(?s)main|__elided__|0x.*|(?:text|resource|parameter|func|global|module)\d+|")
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
_FEWEST_TO_SEED = 8
_LONGEST_NAME = 60
_WEIGHTS = re.compile(r'dense_resource<(?!__elided__)|dense<(?:"0x|\[[^>]{100})')
# Floats other than the small ones with at most two digits that any program has.
_CONSTANTS = re.compile(r"value = [^:]*?(?:\d\.\d0*[1-9]\d*[eE][+-]|\d\.\d{7})")
_KINDS = ("symbol", "resource", "parameter", "text", "attribute")
"""The kinds of name. All but the last are groups of `_TOKEN`."""


def archives_of(case: Case) -> list[Path]:
    return [path for path in paths_read(case) if path.suffix in _ARCHIVES and path.is_file()]


def with_needed_parameters(
    case: C, keys: Mapping[str, str] | None = None, text: str | None = None, *, seeded: bool = False
) -> C:
    """The case reading archives that have only the entries which its program names.

    `keys` has new names for some entries, and `text` is the program if it is not the case's.
    """
    if not (archives := archives_of(case)):
        return case
    text = text or read_without_weights(case.program)
    named = frozenset(string[1:-1] for string in re.findall(STRING, text))
    types = tuple(_NAMED.findall(text)) if seeded else None

    def cut(archive: Path) -> Path:
        renamed = ((key, (keys or {}).get(key, key)) for key in entries_of(archive))
        return _cut(archive, frozenset(pair for pair in renamed if pair[1] in named), types)

    return cast(C, with_each_path(case, lambda path: cut(path) if path in archives else path))


@functools.lru_cache(maxsize=16)
def _cut(
    archive: Path, keys: frozenset[tuple[str, str]], types: tuple[tuple[str, str], ...] | None
) -> Path:
    """`keys` pairs old names with new. With `types`, the type of each, floats get seeded values."""
    from iree.runtime import ParameterIndex  # type: ignore[import-untyped]  # Seldom needed.

    whole, kept, new = entries_of(archive), ParameterIndex(), dict(keys)
    entries = ((new[key], entry) for key, entry in whole.items() if key in new)
    for number, (key, entry) in enumerate(entries):
        type_ = ValueType.of(dict(types or ()).get(key, ""))
        if entry.is_splat:
            kept.add_splat(key, np.frombuffer(entry.splat_pattern, np.uint8), entry.length)
        elif type_ and not type_.is_integer:
            seeded = np.random.default_rng(number).normal(size=entry.length // type_.dtype.itemsize)
            kept.add_buffer(key, seeded.astype(type_.dtype).view(np.uint8))
        else:
            kept.add_buffer(key, entry.file_view)
    path = process.lasting_scratch() / "parameters.irpa"
    kept.create_archive_file(str(path))
    return path


@dataclass(frozen=True)
class OwnName:
    """A name or a text as the IR spells it, without quotes, and what can stand for it."""

    kind: str
    text: str
    plain: str


def own_names(module: Module, binaries: Sequence[Path]) -> list[OwnName]:
    """All that is not known to be the compiler's. `binaries` hold the words that it knows."""
    found: dict[tuple[str, str], str] = {}
    entries = functions.entry_points(module)
    has_main = any(op.symbol == "main" for op in module.root.walk())
    for op in module.root.walk():
        # A function with no body is something else's, and its name may be the cause.
        if op.symbol and (op.blocks or not op.get("function_type")):
            is_main = entries == [op] and not has_main
            stem = "main" if is_main else f"{op.name.rpartition('.')[2]}{len(found)}"
            found.setdefault(("symbol", op.symbol), stem)
        for kind, text in _in_settings(op, tuple(binaries)):
            found.setdefault((kind, text), f"{kind}{len(found)}")
    return [OwnName(*key, plain) for key, plain in found.items() if not _PLAIN.fullmatch(key[1])]


def texts_that_stay(module: Module, binaries: Sequence[Path]) -> Iterator[str]:
    """The texts that are never replaced, since they say what an op does, and are the model's."""
    for found in _STAYING.finditer(module.text):
        is_setting = found["setting"] and _is_known(found["text"], tuple(binaries))
        if not is_setting and "->" not in found["text"]:  # That is an equation of einsum.
            yield found["text"]


def _in_settings(op: Op, binaries: tuple[Path, ...]) -> Iterator[tuple[str, str]]:
    for key, value in op.settings.items():
        is_setting = key.startswith((*_SETTING_KEYS, _OPSET_KEY)) or _SETTING_VALUES.match(value)
        is_inherent = key in op.properties and not key.endswith("_attrs")
        if not (is_setting or is_inherent):
            keys = (key, *_KEY.findall(re.sub(STRING, "", value)))
            if not all(_is_known(each, binaries) for each in keys):
                yield "attribute", key
        for token in _TOKEN.finditer(value):
            kind = token.lastgroup or ""
            text = token[kind].strip('"')
            if kind in ("resource", "parameter"):
                yield kind, text
            elif kind == "text" and not is_setting and op.name not in _SETTING_OPS:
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
    groups += [[each for each in names if each.kind == kind] for kind in _KINDS]
    symbols = tuple(each for each in names if each.kind == "symbol")
    fewer = (tuple(each for each in names if each not in group) for group in [[], *groups])
    return list(dict.fromkeys([*fewer, symbols, ()]))


def plain_names(names: Collection[OwnName]) -> dict[str, dict[str, str]]:
    """What stands for each name, by its kind and then its text."""
    return {kind: {n.text: n.plain for n in names if n.kind == kind} for kind in _KINDS}


def with_plain_names(module: Module, names: Collection[OwnName]) -> Module:
    """The module with each of `names` replaced. An attribute is dropped."""
    plain = plain_names(names)

    def token(found: re.Match[str]) -> str:
        kind = found.lastgroup or ""
        if not (new := plain[kind].get(found[kind].strip('"'))):
            return found[0]
        new = f'"{new}"' if kind in ("parameter", "text") else new
        start, end = (at - found.start() for at in found.span(kind))
        return found[0][:start] + new + found[0][end:]

    def renamed(op: Op) -> Op:
        changes: dict[str, str | None] = {
            key: None if key in plain["attribute"] else _TOKEN.sub(token, value)
            for key, value in op.settings.items()
        }
        if op.symbol:
            changes["sym_name"] = f'"{plain["symbol"].get(op.symbol, op.symbol)}"'
        return op.changing(changes).rewriting(lambda inner: [renamed(inner)])

    def with_plain_keys(blobs: Mapping[str, str]) -> dict[str, str]:
        return {plain["resource"].get(k.strip('"'), k): blob for k, blob in blobs.items()}

    resources = {dialect: with_plain_keys(blobs) for dialect, blobs in module.resources.items()}
    return replace(module, root=renamed(module.root), resources=resources) if names else module


def with_seeded_values(problem: AnyProblem, best: Any) -> tuple[AnyProblem, Any, bool]:
    """Seeded floats in place of parameters and recorded inputs, as far as the failure survives.

    It also tells whether the parameters are now seeded.
    """
    call = problem.case.call
    # Any other values would differ from the expected ones too, with no bug at all.
    if not isinstance(best, Module) or (call and call.expect):
        return problem, best, False
    # Integers and single numbers are indices, identities and the like, and must stay.
    kept = {id_: a for id_, a in best.data.items() if not is_float(a) or a.size < _FEWEST_TO_SEED}
    if (seeded := replace(best, data=kept)).digest != best.digest and problem.accepts(seeded):
        best = seeded
    if not archives_of(problem.case):
        return problem, best, False
    case = with_needed_parameters(problem.to_keep(best), seeded=True)
    case = replace(case, call=call and case.call and replace(call, flags=case.call.flags))
    variant = replace(problem, case=case, outcomes={})
    return (variant, best, True) if variant.accepts(best) else (problem, best, False)


def held_by(runner: Runner, case: Case, candidate: Program, is_seeded: bool) -> tuple[str, ...]:
    """What the case holds of the user's, each in a few words. `is_seeded` is of its parameters."""
    found = [f"the file {name}" for name, _ in case.files]
    archives = archives_of(case)
    if archives and not is_seeded:
        found.append("the values of the parameters that it reads")
    call = case.call and replace(case.call, flags=())
    values = files_read(runtime_of(case.command.tool).command_of(call)) if call else []
    others = (path for path in paths_read(case) if path not in (*archives, *values))
    found += [f"the file {path.name}" for path in others]
    if isinstance(candidate, ModelFile):
        found += candidate.own_data
    if isinstance(candidate, Module):
        if values or any(value.id in candidate.data for value in public_arguments(candidate)):
            found.append("input values from your run")
        if _WEIGHTS.search(candidate.text):
            found.append("weights of your model")
        elif _CONSTANTS.search(candidate.text):
            found.append("constants of your model")
        if candidate.prints_locations:
            found.append("your model's locations")
        text = read_without_weights(case.program)
        binaries = runner.toolchain.binaries(case.command.tool)
        own = (each.text for each in own_names(candidate, binaries))
        words = [*own, *texts_that_stay(candidate, binaries)]
        if names := _words_in(text, words):
            count = counted(len(names), "name")
            found.append(f"{count} from your model, such as {names[0][:_LONGEST_NAME]}")
    elif isinstance(candidate, Text) and isinstance(case, ToolCase):
        found.append("the names and constants on the lines that are left")
    return tuple(found)


def _words_in(text: str, words: Iterable[str]) -> list[str]:
    """Those of the words that stand in the text, each once."""
    plain = set(re.findall(r"(?<![\w.$])[\w$]+", text))  # One scan serves for most names.

    def is_there(word: str) -> bool:
        if re.fullmatch(r"[\w$]+", word):
            return word in plain
        return word in text and bool(re.search(rf"(?<![\w.$]){re.escape(word)}(?![\w$])", text))

    return list(filter(is_there, dict.fromkeys(words)))
