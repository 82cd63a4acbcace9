"""What IR can make the compiler do beyond compiling it: start a program, or open a file.

A string can stand anywhere and be used through an alias. So the IR is not parsed: if it has a
feature that reaches out, every string in it is judged.
"""

import mmap
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from reducers.mlir import strings
from triage.projects.flag_roles import Role, leaves_its_folder, mentions
from triage.projects.mlir_driver import BYTECODE_MAGIC

_TOOL_PASSES = ("-with-tool", "gpu-module-to-binary")
_LINKED_SUFFIXES = (".o", ".obj", ".a", ".lib")
_PLAIN_PATH = re.compile(r"[\w.][\w.+/-]*", re.ASCII)
_STRING = re.compile(
    rf"""//[^\r\n]*+
      | "0x[0-9A-Fa-f]*+"
      | \bloc\("{strings.CONTENT}"?
      | "(?P<content>{strings.CONTENT})(?:"(?P<line_number>:\d)?)?""".encode(),
    re.VERBOSE,
)
_ESCAPED_LETTERS = re.compile(rb"\\[2-7][0-9A-Fa-f](?:[\w./-]++|\\[2-7][0-9A-Fa-f])*+")
_LONGEST_WORD = 30


@dataclass(frozen=True)
class _Feature:
    words: tuple[str, ...]
    is_risky: Callable[[str], bool]
    """Of a string."""
    reach: str


def _is_risky_pipeline(text: str) -> bool:
    runs = any(mention.role is Role.EXECUTES for mention in mentions(f"--pass-pipeline={text}"))
    return runs or any(name in text for name in _TOOL_PASSES) or leaves_its_folder(text)


def _is_risky_object(text: str) -> bool:
    """IREE hands its linker's command line to a shell, with these paths unquoted."""
    is_linked = text.endswith(_LINKED_SUFFIXES)
    return leaves_its_folder(text) or (is_linked and not _PLAIN_PATH.fullmatch(text))


_NAMES_PASSES = "names passes that may run a program or open a file"
FEATURES = (
    _Feature(
        ("preprocessing_pipeline", "pass_pipeline", "apply_registered_pass", *_TOOL_PASSES),
        _is_risky_pipeline,
        _NAMES_PASSES,
    ),
    _Feature(
        ("executable.object",),
        _is_risky_object,
        "links in an object file that may not be its own",
    ),
    _Feature(
        ("static_library_output",),
        leaves_its_folder,
        "may write a library outside the scratch folder",
    ),
)
_REPRODUCER = _Feature(("mlir_reproducer",), _is_risky_pipeline, _NAMES_PASSES)
_PATH_TRAVERSAL = _Feature(
    ("../",), lambda text: "../" in text, "has `../` in a name, and dumps are named after symbols"
)


def reach_of(file: Path, *, may_replay: bool = False) -> str | None:
    """Says what the IR in `file` may start or open, or None if it is only compiled.

    The answer continues "The IR ...". With `may_replay`, a reproducer's pipeline counts.
    """
    if not file.stat().st_size:
        return None
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as data:
        hidden = "\n".join(_escaped_words(data))

        def has(feature: _Feature) -> bool:
            return any(word in hidden or data.find(word.encode()) >= 0 for word in feature.words)

        features = list(filter(has, (*FEATURES, *([_REPRODUCER] if may_replay else []))))
        if data[: len(BYTECODE_MAGIC)] == BYTECODE_MAGIC:
            # Its strings cannot be told from its weights and locations.
            return next((feature.reach for feature in features), None)
        features += filter(has, [_PATH_TRAVERSAL])
        texts = set(_strings(data)) if features else set()
    return next((f.reach for f in features if any(map(f.is_risky, texts))), None)


def _escaped_words(data: mmap.mmap) -> Iterator[str]:
    """Op and attribute names can be quoted, and so be spelled with escapes."""
    end = 0
    for found in _ESCAPED_LETTERS.finditer(data):
        start, end = max(end, found.start() - _LONGEST_WORD), found.end()
        before = data[start : found.start()].decode("latin-1")
        yield before + strings.unescaped(found[0].decode())


def _strings(data: mmap.mmap) -> Iterator[str]:
    """All but weights, locations and those in comments."""
    for found in _STRING.finditer(data):
        if found["content"] and not found["line_number"]:
            yield strings.unescaped(found["content"].decode(errors="replace"))
