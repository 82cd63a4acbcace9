"""What a report tells of its release, and signs that the reporter's packages do not match."""

import itertools
import re
from collections.abc import Iterator, Sequence
from datetime import date
from enum import IntEnum
from itertools import islice

from triage.core.failure.model import Failure, Stage
from triage.projects.releases import VersionClues
from triage.sources.text.document import clauses, line_before
from triage.sources.text.reported_outcome import ReportedOutcome, outcome_in


class Role(IntEnum):
    """What a report says of a version."""

    FAILS = 0
    WORKS = 1
    FIXED = 2


_VERSION = re.compile(
    r"(?:(?<![\w.+/-])v?|(?<=iree-)|(?<=candidate-)|(?<=snapshot-)|(?<=compiler-)|(?<=/tag/v)"
    r"|(?<=[a-z][-_])(?=20\d{6}\.\d{1,4}/))"  # A folder that is named after a nightly.
    r"(?P<version>20[12]\d[01]\d[0-3]\d\.\d{1,4}|(?:2\.9|[3-9]\.\d\d?)"
    r"(?P<patch>\.\d{1,2})?(?:rc\d{8})?)"
    r"(?!\w|\.\d|\"[,}]|[eE][-+]\d)"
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
_BEFORE_SHORT_VERSION = re.compile(
    r"(?i)\b(?:tested|seen|reproduces|broken|fails|crashes|happens|upgrad\w+|fixed|works|worked)"
    r" (?:in|on|with|to) \Z"
)
_BEFORE_LAST_GOOD = re.compile(r"(?i)(?:(?<![-=])> ?|\b(?:newer|later) than )[`v]?\Z")
_FIXED = re.compile(
    r"(?i)(?<!not )(?<!n't )(?<!not yet )\b(?:fixed|resolved|solved|fix (?:is|was|went|landed))\b"
    r"|\bno longer (?:fail|crash|happen|occur|repro|see|present)|\bnot (?:present|seen)\b"
    r"|\b(?:is gone|went away|(?:works|passes|compiles) now|now (?:works|passes|compiles))\b"
)
_CHANGE = re.compile(
    r"(?i)\b(?:between|from|after|since)\b.{0,60}\d\.\d.{0,30}\b(?:and|to)\b.{0,30}\d\.\d"
    r"|\b(?:differ\w*|changed?|regress\w+)\b.{0,80}\d\.\d.{0,30}\b(?:than|vs|versus)\b.{0,30}\d\.\d"
)
_VERSION_HEADING = re.compile(r"^\W{0,6}(?:IREE )?Version(?: information|\W{0,3}:|$)", re.M | re.I)
_HASH = re.compile(r"(?<![\w-])(?!20\d{6}\b)(?=[a-f]{0,39}\d)[\da-f]{7,40}(?![\w-]|\.\w)")
_BEFORE_NUMERIC_HASH = re.compile(r"(?i)(?:commit|version|iree at|/commit/)\W{0,4}\Z")
_BEFORE_HASH = re.compile(
    r"(?:(?:@|\b(?:commit|sha|hash|rev|revision|at|head|main|iree|from|checkout|version|on))"
    r"[ :=`(\[*]{0,4}|/iree/(?:commits?|tree)/)\Z",
    re.IGNORECASE,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>20[123]\d)"
_DATES = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"(?<![\w/.-]){_YEAR}[-/](?P<month>\d\d)[-/](?P<day>\d\d)(?![\d/-])",
        rf"\b{_MONTH} (?:{_DAY},? )?{_YEAR}\b(?<!\d \w\w\w \d{{4}})",
        rf"\b{_DAY} {_MONTH},? {_YEAR}\b",
    )
]
_CONTEXT = 80
_MOST_CLUES = 8
_MOST_MATCHES = 2000


def read_clues(text: str, written: date | None = None) -> VersionClues:
    """Finds the versions, commits and date that point to the reporter's release.

    Versions that are said to work come last, and those that are said to have the fix are left out.
    Without `written`, the text's first day is used.
    """
    roles = _roles(text)
    return VersionClues(
        tuple(version for version in roles if roles[version] is not Role.FIXED)[:_MOST_CLUES],
        tuple(dict.fromkeys(_commits(text, _sections(text))))[:_MOST_CLUES],
        written or min(_dates(text), default=None),
    )


def versions_with(role: Role, text: str) -> tuple[str, ...]:
    """The versions to which the text gives that role, and no worse one."""
    return tuple(version for version, own in _roles(text).items() if own is role)[:_MOST_CLUES]


def says_it_changed(prose: str) -> bool:
    """Whether a sentence sets two versions against each other, as "from 3.9 to 3.11" does."""
    return any(map(_CHANGE.search, clauses(prose[:100_000])))


def _roles(text: str) -> dict[str, Role]:
    """The role of each version, the likeliest to fail first. One that fails anywhere fails."""
    roles: dict[str, Role] = {}
    for (role, _), version in sorted(_versions(text, _sections(text)), key=lambda pair: pair[0]):
        roles.setdefault(version, role)
    return roles


def _sections(text: str) -> list[tuple[int, int]]:
    return [
        (found.start(), found.end() + len(text[found.end() : found.end() + 600].split("\n#")[0]))
        for found in islice(_VERSION_HEADING.finditer(text), _MOST_CLUES)
    ]


def _versions(
    text: str, sections: list[tuple[int, int]]
) -> Iterator[tuple[tuple[Role, bool], str]]:
    for found in islice(_VERSION.finditer(text), _MOST_MATCHES):
        version, before = found["version"], line_before(text, found.start(), _CONTEXT)
        is_dated = len(version.partition(".")[0]) == 8 or "rc" in version
        in_section = any(start <= found.start() < end for start, end in sections)
        is_ours = bool(_IREE.search(before)) and not before.startswith("iree-turbine")
        if not (is_dated or found["patch"]):
            is_ours = is_ours or bool(_BEFORE_SHORT_VERSION.search(before))
            is_plain = in_section and not text.startswith("%", found.end())
            if not (is_ours or found[0][0] == "v" or is_plain):
                continue
            version += ".0"
        listed = _LISTED.match(before)
        is_foreign = listed and not re.match(r"(?i)version|build|candidate|snapshot", listed[1])
        if is_ours or not (is_foreign or _OTHER_SOFTWARE.search(before)):
            yield (_role(text, found), not (is_ours or in_section)), version


def _role(text: str, found: re.Match[str]) -> Role:
    before = line_before(text, found.start(), 2 * _CONTEXT)
    if _BEFORE_LAST_GOOD.search(before):
        return Role.WORKS
    line = before + text[found.start() : found.end() + _CONTEXT].split("\n")[0]
    parts = (part for clause in clauses(line) for part in re.split(r", | and ", clause))
    part = next((part for part in parts if found[0] in part), "")
    if _FIXED.search(part):
        return Role.FIXED
    goes_on_to_fail = re.search(r"\b(?:compiles|builds)\b[^.]*\bbut\b(?!.*\d\.\d)", line)
    is_good = outcome_in(part) is ReportedOutcome.GOOD and not goes_on_to_fail
    return Role.WORKS if is_good else Role.FAILS


def _commits(text: str, sections: list[tuple[int, int]]) -> Iterator[str]:
    for found in islice(_HASH.finditer(text), _MOST_MATCHES):
        before = line_before(text, found.start(), _CONTEXT)
        stands_out = len(found[0]) == 40 or any(a <= found.start() < b for a, b in sections)
        is_named = _BEFORE_HASH.search(before)
        is_alone = stands_out and not found[0].isdigit() and not before.endswith(("/", "=", "+"))
        is_foreign = re.search(r"(?i)llvm|torch|stablehlo|build.?id|Lines? \d|\bfix", before[-40:])
        is_number = found[0].isdigit() and not _BEFORE_NUMERIC_HASH.search(before)
        is_ours = (is_named or is_alone) and not (is_foreign or is_number)
        if is_ours and _role(text, found) is not Role.FIXED:
            yield found[0]


def _dates(text: str) -> Iterator[date]:
    for pattern in _DATES:
        for found in islice(pattern.finditer(text), _MOST_MATCHES):
            month = found["month"].lower()
            number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
            if re.search(
                r"(?i)python|gcc|copyright|built on", line_before(text, found.start(), _CONTEXT)
            ):
                continue
            try:
                yield date(int(found["year"]), number, int(found["day"] or 28))
            except ValueError:
                continue


_PACKAGE = re.compile(
    r"(?<![\w/-])iree[-_](?P<base>base[-_])?(?P<part>compiler|runtime)(?:==|-|[ \t|]+)"
    r"(?P<version>\d+\.\d+[\w.]*?)(?=$|[\s,|`)]|\.\s)",
    re.MULTILINE,
)
_NOT_INSTALLED = re.compile(r"(?i)uninstall|existing installation")
_REFUSED_MODULE = re.compile(r"(?:bytecode|module '\w+') version mismatch")
_UPGRADE = "pip install --upgrade iree-base-compiler iree-base-runtime"


def broken_install(words: str, claimed: Sequence[Failure]) -> tuple[str, ...]:
    """What is wrong with the installation, and its cure, if that can explain the claims."""
    lines = "\n".join(line for line in words.split("\n") if not _NOT_INSTALLED.search(line))
    listed = list(_PACKAGE.finditer(lines))
    compilers, runtimes = (
        {each["version"] for each in listed if each["part"] == part}
        for part in ("compiler", "runtime")
    )
    is_refused = any(_REFUSED_MODULE.search(claim.message) for claim in claimed)
    may_explain = any(claim.stage is not Stage.COMPILE for claim in claimed)
    if may_explain and _has_both_names(listed):
        return (
            "The reporter has IREE's packages under both their old and their new names, "
            "and those overwrite each other's files.",
            "The cure is: pip uninstall iree-compiler iree-runtime, and then: "
            f"{_UPGRADE} --force-reinstall",
        )
    cure = f"The cure is to take both from one release, and compile the module again: {_UPGRADE}"
    if may_explain and len(compilers) == len(runtimes) == 1 and compilers != runtimes:
        versions = f"compiler {min(compilers)} with runtime {min(runtimes)}"
        return f"The reporter's installation is mismatched: it has {versions}.", cure
    if is_refused:
        return "The reporter's runtime is of another release than their compiler.", cure
    return ()


def _has_both_names(listed: Sequence[re.Match[str]]) -> bool:
    """In one listing, since a thread may also tell of two installations."""
    for one, other in itertools.combinations(listed[:40], 2):
        between = one.string[one.end() : other.start()]
        is_one_listing = "\n\n" not in between and 0 < between.count("\n") <= 4
        if is_one_listing and one["part"] == other["part"] and one["base"] != other["base"]:
            return not (one["base"] and other["base"])
    return False
