"""An abi3 extension may use only the stable ABI of the oldest Python that its tag names."""

import re
from collections.abc import Iterator
from functools import cache

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, Severity, error_if, examples
from triage.auditing.subject import PYTHON_API, Subject
from triage.auditing.tags import python_of
from triage.system.binary.model import Binary

STABLE_ABI = Rule(
    "stable-abi",
    "An abi3 extension uses more of Python than the stable ABI of its tag.",
    "One abi3 wheel is installed on many Pythons, and only the stable ABI of its tag is the same "
    "in all. Compile with Py_LIMITED_API set to that version, or change the tag.",
)
RULES = (STABLE_ABI,)

_ONE_PYTHON = re.compile(r"python3\d+\.dll", re.IGNORECASE)


def check(subject: Subject) -> Iterator[Finding]:
    seen: set[Binary] = set()
    for load in subject.loads:
        package = subject.package(load.root)
        if not package or load.root not in subject.extensions or naming.python_tag(load.root.name):
            continue
        claimed = [python_of(tag) for tag in package.tags if tag.abi == "abi3"]
        if not (claimed or ".abi3." in load.root.name):
            continue
        oldest = min(filter(None, claimed), default=None)
        # A binding library may have names of its own that begin with Py.
        own = [each for each in load.local_scope if subject.index.owner(each)]
        for binary in (b for b in own if subject.package(b) is package and b not in seen):
            seen.add(binary)
            wanted = (each.name for each in binary.imports if PYTHON_API.match(each.name))
            names = [name for name in wanted if not any(name in b.exports for b in own)]
            yield from _findings(subject, binary, names, oldest if package.wheel else None)


def _findings(
    subject: Subject, binary: Binary, names: list[str], oldest: tuple[int, int] | None
) -> Iterator[Finding]:
    added, package = _stable_abi(), subject.inputs.packages[binary]
    newer = [name for name in names if oldest and added.get(name, oldest) > oldest]
    if oldest and newer:
        newer.sort(key=added.__getitem__, reverse=True)
        major, minor = added[newer[0]]
        yield STABLE_ABI.found(
            error_if(subject.is_essential(binary)),
            [binary],
            newer,
            f"{binary.name} imports {examples(newer)}. {newer[0]} is in the stable ABI only since "
            f"Python {major}.{minor}, but the wheel's tag admits {oldest[0]}.{oldest[1]}.",
            f"Tag the wheel cp{major}{minor}-abi3, or compile with "
            f"Py_LIMITED_API=0x{oldest[0]:02x}{oldest[1]:02x}0000.",
            topic=f"{package.name} newer",
        )
    if outside := [name for name in names if name not in added]:
        # Once it is installed, only this Python matters, and unresolved-import asks that.
        is_installed = package.is_distribution and not package.wheel
        yield STABLE_ABI.found(
            Severity.NOTE if is_installed else Severity.WARNING,
            [binary],
            outside,
            f"{binary.name} is built as abi3, but imports {examples(outside)}, which no version "
            "of the stable ABI has. Another Python may lack it, or have changed it.",
            "Define Py_LIMITED_API for every source file, or build a wheel for each Python.",
            topic=f"{package.name} outside",
        )
    for need in (each.name for each in binary.needs if oldest and _ONE_PYTHON.fullmatch(each.name)):
        cause = (
            f"{binary.name} is in an abi3 wheel, but is linked to {need}, which is one Python's."
        )
        yield STABLE_ABI.found(Severity.ERROR, [binary], [need], cause, "Link it to python3.lib.")


@cache
def _stable_abi() -> dict[str, tuple[int, int]]:
    """The version of Python that added each symbol."""
    from abi3info import DATAS, FUNCTIONS

    added = {symbol.name: each.added for symbol, each in FUNCTIONS.items()}
    added |= {symbol.name: each.added for symbol, each in DATAS.items()}
    return {name: (version.major, version.minor) for name, version in added.items()}
