"""What a Linux wheel's platform tag promises of the machine. The policies are auditwheel's."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

from packaging.tags import Tag

from triage.auditing import naming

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
