"""Tells IREE's versions in a text from those of the software around it."""

import re
from collections.abc import Iterator

_VERSION = re.compile(
    r"(?:(?<![\w.+/-])v?|(?<=iree-)|(?<=candidate-)|(?<=snapshot-)|(?<=compiler-)|(?<=/tag/v)"
    r"|(?<=[a-z][-_])(?=20\d{6}\.\d{1,4}/))"  # A folder that is named after a nightly.
    r"(?P<version>20[12]\d[01]\d[0-3]\d\.\d{1,4}|(?:2\.9|[3-9]\.\d\d?)"
    r"(?P<patch>\.\d{1,2})?(?:rc\d{8})?)"
    r"(?!\w|\.\d|\"[,}]|[eE][-+]\d)",
    re.ASCII,
)
_OTHER_SOFTWARE = re.compile(
    r"(?:python|torch\w*|numpy|cuda|llvm|clang|gcc|cmake|ubuntu|debian|rocm|jax\w*|onnx\w*|tvm|mesa"
    r"|tensorflow|tf|macos|turbine|shark\w*|pytest|bazel|kernel|linux|glibc|transformers|keras|sdk"
    r"|driver|conda|pip|vulkan|opengl|flax)\W{0,40}(?:(?:version|is|v)\W{1,5})?\Z",
    re.IGNORECASE,
)
_LISTED = re.compile(r"^\W{0,4}([\w.-]+)(?:[=<>~]=|-| {2,}|: +| \| )\Z")
_IREE = re.compile(
    r"(?:\biree(?:[-_]base)?(?:[-_ ](?:compiler?|runtime|opt))?|\brelease)"
    r"\W{0,40}(?:(?:version|release|is)\W{1,5})?v?\Z",
    re.IGNORECASE,
)
# A number with one dot is more often a measure, or one of a list of values.
_BEFORE_A_VALUE = re.compile(r"(?:[\[=<]|\d[ ,]+) ?\Z")
_AFTER_A_VALUE = re.compile(r" ?(?:[%\]]|(?:x|[GMK]i?B|m?s|sec\w*|min\w*|times)\b)|,? -?\d")
_CONTEXT = 80


def versions_in(text: str) -> Iterator[tuple[str, int]]:
    """Each version that may be IREE's, with its position."""
    for found in _VERSION.finditer(text):
        before = text[max(0, found.start() - _CONTEXT) : found.start()].rpartition("\n")[2]
        is_ours = bool(_IREE.search(before)) and not before.startswith("iree-turbine")
        listed = _LISTED.match(before)
        is_foreign = listed and not re.match(r"(?i)version|build|candidate|snapshot", listed[1])
        is_short = re.fullmatch(r"\d\.\d+", found["version"]) is not None
        is_value = _BEFORE_A_VALUE.search(before) or _AFTER_A_VALUE.match(text, found.end())
        if is_ours or not (is_foreign or _OTHER_SOFTWARE.search(before) or (is_short and is_value)):
            yield found["version"] + ".0" * is_short, found.start("version")
