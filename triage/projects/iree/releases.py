"""IREE's published releases, and its versions as a text names them."""

import csv
import datetime
import functools
import re
from collections.abc import Iterator
from pathlib import Path

from packaging.version import Version

from triage.projects.releases import Release

TABLE = Path(__file__).with_name("releases.csv")
LANDMARKS = ("arm_linux_landmark", "macos_landmark")
_NAME = re.compile(r"(?:v|iree-|candidate-)?(\d{1,8}(?:\.\d{1,5}){1,2}(?:rc\d{1,8})?)", re.ASCII)
_DATE_IN_VERSION = re.compile(r"(?:^|rc|dev)(20\d{6})(?!\d)")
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


@functools.cache
def all_releases() -> tuple[Release, ...]:
    """Every release in the table, oldest first."""
    return read_table(TABLE)


def newest() -> Release:
    return all_releases()[-1]


def read_table(path: Path) -> tuple[Release, ...]:
    """Reads the releases in a file of the form of releases.csv."""
    return tuple(
        Release(
            row["version"],
            row["rc"],
            datetime.date.fromisoformat(row["date"]),
            row["commit"],
            row["build_id"],
            tuple(int(offset, 16) for offset in row["dump_offsets"].split()),
            row["has_runtime"] == "yes",
            *(int(row[name], 16) if row.get(name) else None for name in LANDMARKS),
        )
        for row in csv.DictReader(path.read_text().splitlines())
    )


def parse_version(name: str) -> Version | None:
    """The version in the name of a release or its tag: `v3.9.0`, `candidate-20240410.859`."""
    match = _NAME.fullmatch(name.strip())
    return Version(match[1]) if match else None


def is_dated(version: Version) -> bool:
    """Whether it is of the old form, `20240410.859`."""
    return version.major > 20000000


def age_key(version: str) -> tuple[bool, Version]:
    """Sorts pip versions oldest first, though the dated ones have the larger numbers."""
    return not is_dated(Version(version)), Version(version)


def by_version(name: str) -> Release | None:
    """The release with this pip version or rc string."""
    version = parse_version(name)
    return next((r for r in all_releases() if version in (Version(r.version), Version(r.rc))), None)


def build_date(version: str) -> datetime.date | None:
    """The day in a dated version or an rc string."""
    match = _DATE_IN_VERSION.search(version.removeprefix("candidate-").removeprefix("v"))
    try:
        return datetime.date.fromisoformat(match[1]) if match else None
    except ValueError:
        return None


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
