"""Which wheel tags can meet in one environment."""

import re

from packaging.tags import Tag

_PLATFORM = re.compile(
    r"(musl|linux|macosx|win).*?(x86_64|amd64|a(?:arch|rm)64|universal2|i686|32|)$"
)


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
    first, second = _PLATFORM.search(one.platform), _PLATFORM.search(other.platform)
    if not (first and second):
        return "any" in (one.platform, other.platform) or one.platform == other.platform
    return first[1] == second[1] and (
        first[2] == second[2] or "universal2" in (first[2], second[2])
    )
