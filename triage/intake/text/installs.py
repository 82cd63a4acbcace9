"""Signs that the reporter's IREE packages do not belong together."""

import itertools
import re
from collections.abc import Sequence

from triage.failure.model import Failure, Stage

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
