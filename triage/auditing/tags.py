"""What a wheel's tags say: which can meet, and what each promises by auditwheel's policies."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

from packaging.tags import Tag

from triage.auditing import naming

_PLATFORM = re.compile(
    r"(musl|linux|macosx|win).*?(x86_64|amd64|a(?:arch|rm)64|universal2|i686|armv7l|ppc64le|s390x"
    r"|32|)$"
)


def platform_of(tag: Tag) -> tuple[str, str]:
    """The system and the processor that a tag names. An unknown platform stands for both."""
    found = _PLATFORM.search(tag.platform)
    return (found[1], found[2]) if found else (tag.platform, tag.platform)


def are_compatible(one: Tag, other: Tag) -> bool:
    """Whether one interpreter could install wheels with both tags, given a new enough system."""
    return _same_python(one, other) and _same_python(other, one) and _same_platform(one, other)


def python_of(tag: Tag) -> tuple[int, int] | None:
    """The version of CPython that a tag names. With `abi3` that is the oldest."""
    found = re.fullmatch(r"cp(\d)(\d+)", tag.interpreter)
    return (int(found[1]), int(found[2])) if found else None


def _same_python(one: Tag, other: Tag) -> bool:
    if "none" in (one.abi, other.abi) or one.abi == other.abi or other.abi == "abi3":
        return True
    oldest, version = python_of(one), python_of(other)
    is_new_enough = bool(oldest and version and oldest <= version)
    return one.abi == "abi3" and is_new_enough and not other.abi.endswith("t")


def _same_platform(one: Tag, other: Tag) -> bool:
    systems, processors = map(set, zip(platform_of(one), platform_of(other), strict=True))
    is_same_processor = len(processors) == 1 or "universal2" in processors
    return "any" in systems or (len(systems) == 1 and is_same_processor)


_TAG = re.compile(r"(many|musl)linux(?:_(\d+)_(\d+)|(1|2010|2014))_(\w+)")
_LEGACY = {"1": (2, 5), "2010": (2, 12), "2014": (2, 17)}  # PEP 600.
_LOADER = re.compile(r"ld(?:64|-linux[\w-]*|-musl-\w+)\.so[\d.]*|libc\.so")


@dataclass(frozen=True)
class Policy:
    """The libraries and symbol versions that every machine of a platform tag has."""

    tag: str
    libc: tuple[int, int] | None = None
    """The version of glibc or musl. None for a tag that has no policy, such as `linux_x86_64`."""
    libraries: frozenset[str] = frozenset()
    versions: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By family: `GLIBCXX` has `3.4.19`."""
    private_symbols: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By library, those that only some builds of it export."""

    @property
    def is_musl(self) -> bool:
        return self.tag.startswith("musl")

    def allows(self, library: str) -> bool:
        if self.libc is None:
            return naming.is_part_of_system(library)
        return library in self.libraries or bool(_LOADER.fullmatch(library))

    def allows_version(self, version: str) -> bool:
        """Whether the machine has a symbol version, such as `GLIBC_2.25`."""
        family, _, number = version.partition("_")
        if family == "GLIBC" and self.libc and re.fullmatch(r"[\d.]+", number):
            return tuple(naming.numbers(number)[:2]) <= self.libc
        return family not in self.versions or number in self.versions[family]


def policy_of(tags: Iterable[Tag]) -> Policy:
    """The policy of the oldest platform that a wheel claims."""
    platforms = sorted({tag.platform for tag in tags}) or ["any"]
    return min(map(_policy, platforms), key=lambda each: each.libc or (99, 0))


def oldest_tag_for(versions: Iterable[str], architecture: str) -> str | None:
    """The oldest manylinux tag whose machines have all of these symbol versions."""
    needed = list(versions)
    fitting = (p for p in _known(architecture, None) if all(map(p.allows_version, needed)))
    return next((each.tag for each in fitting), None)


@cache
def _policy(platform: str) -> Policy:
    if not (tag := _TAG.fullmatch(platform)):
        return Policy(platform)
    libc = _LEGACY.get(tag[4]) or (int(tag[2]), int(tag[3]))
    known = _known(tag[5], f"musllinux_1_{min(libc[1], 2) or 1}" if tag[1] == "musl" else None)
    if not known:
        return Policy(platform)
    # A tag between two policies gets the later one, so that only what is surely absent is flagged.
    nearest = next((each for each in known if each.libc and each.libc >= libc), None)
    versions = nearest.versions if nearest else {}
    nearest = nearest or known[-1]
    return Policy(platform, libc, nearest.libraries, versions, nearest.private_symbols)


@cache
def _known(architecture: str, musl: str | None) -> list[Policy]:
    """auditwheel's policies for an architecture, oldest first."""
    from auditwheel.architecture import Architecture  # Slow to import, and only wheels need it.
    from auditwheel.libc import Libc
    from auditwheel.policy import WheelPolicies

    if architecture not in Architecture.__members__:
        return []
    libc = Libc.MUSL if musl else Libc.GLIBC
    try:
        found = WheelPolicies(libc=libc, arch=Architecture(architecture), musl_policy=musl)
    except (AssertionError, KeyError):  # It has no musl policy for this architecture.
        return []
    policies = (
        Policy(p.name, (int(tag[2]), int(tag[3])), p.whitelist, p.symbol_versions, p.blacklist)
        for p in found
        if (tag := _TAG.fullmatch(p.name))
    )
    return sorted(policies, key=lambda each: each.libc or (0, 0))
