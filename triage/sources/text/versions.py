"""What a report tells of its release, and signs that the reporter's packages do not match."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from enum import IntEnum
from itertools import combinations, islice

from triage.core.outcome import Failure, Stage
from triage.projects.interface import Project
from triage.projects.releases import VersionClues
from triage.projects.table import DEFAULT
from triage.sources.text.document import line_before, phrases
from triage.sources.text.reported_outcome import ReportedOutcome, outcome_in

_LABELLED = re.compile(r"(?i)(?:iree|tvm|llvm|mlir|version|release)[^\d]{0,40}\Z|v\Z")
_FIXED = re.compile(
    r"(?i)(?<!not )(?<!n't )\b(?:fixed|resolved|solved|landed|no longer|is gone)\b"
    r"|\b(?:please|try|(?:upgrade|update|move|switch) to)\b"
)
_NEXT_POST = re.compile(r"^(?:-{3,}$|\W{0,4}(?:Reply|Comment)\b|\S* ?commented\b)", re.MULTILINE)
_HASH = re.compile(r"(?<![\w-])[\da-f]{7,40}(?![\w-])")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>20[123]\d)"
_DATES = (
    rf"(?ai)(?<![\w/.-]){_YEAR}[-/](?P<month>\d\d)[-/](?P<day>\d\d)(?![\d/-])",
    rf"(?ai)\b{_MONTH} (?:{_DAY},? )?{_YEAR}\b(?<!\d \w\w\w \d{{4}})",
    rf"(?ai)\b{_DAY} {_MONTH},? {_YEAR}\b",
)
_OF_OTHER_SOFTWARE = re.compile(r"(?i)python|gcc|copyright|built on")
_CONTEXT = 80
_MOST_CLUES = 8
_MOST_MATCHES = 2000


class VersionRole(IntEnum):
    """How a report gives a version. It orders the releases to try, and excludes none."""

    REPORTED = 0
    IN_A_REPLY = 1
    WORKS = 2
    FIXED = 3


def read_versions(text: str, project: Project) -> dict[str, VersionRole]:
    """The project's versions in the text, the likeliest to be the reporter's first."""
    # A rule above the first piece of code is the reporter's own.
    reply = _NEXT_POST.search(text, max(text.find("```"), 0))
    ranked = []
    for version, start in islice(project.versions_in(text), _MOST_MATCHES):
        role = _role(text, start, version)
        if reply and start > reply.start():
            role = max(role, VersionRole.IN_A_REPLY)
        ranked.append((role, not _LABELLED.search(text[max(0, start - _CONTEXT) : start]), version))
    roles: dict[str, VersionRole] = {}
    for role, _, version in sorted(ranked, key=lambda each: each[:2]):
        roles.setdefault(version, role)
    return dict(islice(roles.items(), _MOST_CLUES))


def read_clues(text: str, written: date | None = None, project: Project = DEFAULT) -> VersionClues:
    """The versions, commits and date that point to the reporter's release.

    Without `written`, the text's first day is used.
    """
    roles = read_versions(text, project)
    versions = tuple(version for version in roles if roles[version] is VersionRole.REPORTED)
    commits = tuple(dict.fromkeys(_commits(text, project)))
    return VersionClues(versions, commits, written or min(_dates(text), default=None))


def _role(text: str, start: int, name: str) -> VersionRole:
    before = line_before(text, start, 2 * _CONTEXT)
    line = f"{before}VERSION{text[start + len(name) : start + _CONTEXT]}".partition("\n")[0]
    line = re.sub(r"(?<=VERSION )\((\w+)\)|\bused to\b", r"\1", line)
    part = next((part for part in phrases(line) if "VERSION" in part), "")
    if _FIXED.search(part):
        return VersionRole.FIXED
    is_good = outcome_in(part) is ReportedOutcome.GOOD and not re.search(r"\bbut\b\D*$", line)
    is_lower_bound = re.search(r"[\w ]> ?\Z", before)
    return VersionRole.WORKS if is_good or is_lower_bound else VersionRole.REPORTED


def _commits(text: str, project: Project) -> Iterator[str]:
    """Those of releases, and any whole hash, which shows at least that the build is no release."""
    released = [each.commit for each in project.releases.all()] if project.releases else []
    for found in islice(_HASH.finditer(text), _MOST_MATCHES):
        is_telling = len(found[0]) == 40 or any(each[:7] == found[0][:7] for each in released)
        if is_telling and _role(text, found.start(), found[0]) is VersionRole.REPORTED:
            yield found[0]


def _dates(text: str) -> Iterator[date]:
    for pattern in _DATES:
        for found in islice(re.finditer(pattern, text), _MOST_MATCHES):
            month = found["month"].lower()
            number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
            if not _OF_OTHER_SOFTWARE.search(line_before(text, found.start(), _CONTEXT)):
                with suppress(ValueError):
                    yield date(int(found["year"]), number, int(found["day"] or 28))


_PACKAGE = re.compile(
    r"(?<![\w/-])iree[-_](?P<base>base[-_])?(?P<part>compiler|runtime)(?:==|-|[ \t|]+)"
    r"(?P<version>\d+\.\d+[\w.]*?)(?=$|[\s,|`)]|\.\s)",
    re.MULTILINE,
)
_NOT_INSTALLED = re.compile(r"(?im)^.*?(?:uninstall|existing installation).*")
_REFUSED_MODULE = re.compile(r"(?:bytecode|module '\w+') version mismatch")
_UPGRADE = "pip install --upgrade iree-base-compiler iree-base-runtime"


def broken_install(words: str, claimed: Sequence[Failure]) -> str | None:
    """What is wrong with the installation, and its cure, if that can explain the claims."""
    if all(claim.stage is Stage.COMPILE for claim in claimed):
        return None
    listed = list(_PACKAGE.finditer(_NOT_INSTALLED.sub("", words)))
    compilers = {each["version"] for each in listed if each["part"] == "compiler"}
    runtimes = {each["version"] for each in listed if each["part"] == "runtime"}
    if _has_both_names(listed):
        return (
            "The reporter has IREE's packages under both their old and their new names, and those "
            "overwrite each other's files. The cure is: pip uninstall iree-compiler iree-runtime, "
            f"and then: {_UPGRADE} --force-reinstall"
        )
    cure = f"The cure is to take both from one release, and compile the module again: {_UPGRADE}"
    if len(compilers) == len(runtimes) == 1 and compilers != runtimes:
        versions = f"compiler {min(compilers)} with runtime {min(runtimes)}"
        return f"The reporter's installation is mismatched: it has {versions}. {cure}"
    if any(_REFUSED_MODULE.search(claim.message) for claim in claimed):
        return f"The reporter's runtime is of another release than their compiler. {cure}"
    return None


def _has_both_names(listed: Sequence[re.Match[str]]) -> bool:
    """In one listing, since a thread may also tell of two installations."""
    for one, other in combinations(listed[:40], 2):
        between = one.string[one.end() : other.start()]
        is_one_listing = "\n\n" not in between and 0 < between.count("\n") <= 4
        if is_one_listing and one["part"] == other["part"] and one["base"] != other["base"]:
            return True
    return False
