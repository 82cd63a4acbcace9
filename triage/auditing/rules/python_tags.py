"""An extension's suffix, and the Python that it is linked to, must suit the one that imports it."""

import re
from collections.abc import Iterator

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, Severity, error_if
from triage.auditing.package import Package
from triage.auditing.subject import Subject
from triage.auditing.tags import python_of
from triage.system.binary.model import Binary

WRONG_PYTHON = Rule(
    "wrong-python",
    "An extension is named or linked for another Python.",
    "Python finds only files with its own suffixes, and they must be linked to it. Build with the "
    "Python that the tag names.",
)
RULES = (WRONG_PYTHON,)

_PYTHON_DLL = re.compile(r"python(\d)(\d+t?)(?:_d)?\.dll", re.IGNORECASE)
_SUFFIX = re.compile(r"\.cpython-\d+t?(d?)m?-(?:(\w+)-linux-(gnu|musl)\w*|darwin)\.so$")
_PROCESSORS = ("x86_64", "aarch64", "s390x")  # Those that suffixes and tags spell alike.


def check(subject: Subject) -> Iterator[Finding]:
    for package in subject.members:
        for builds in subject.builds_of_modules(package):
            yield from _python(subject, package, builds)
            faults = [_other_build(package, each) if package.wheel else None for each in builds]
            if all(faults) and (fault := faults[0]):
                is_certain, other = fault
                cause = f"{builds[0].name} is named for {other}, so the Python that installs the "
                cause += f"wheel {'will' if is_certain else 'may'} not find it."
                fix = "Build with that Python. In a cross build, set SETUPTOOLS_EXT_SUFFIX."
                yield WRONG_PYTHON.found(error_if(is_certain), builds, (), cause, fix)


def _other_build(package: Package, binary: Binary) -> tuple[bool, str] | None:
    """Whether it is certain, and what the name is for, if that is not what the tags say."""
    if not (package.tags and (suffix := _SUFFIX.search(binary.name))):
        return None
    is_debug, processor, libc = suffix.groups()
    platforms = " ".join(tag.platform for tag in package.tags)
    if is_debug and not any("d" in tag.abi for tag in package.tags):
        return True, "a debug build of Python"
    if processor in _PROCESSORS and "linux" in platforms and processor not in platforms:
        return True, f"{processor} processors"
    if libc == "musl" and "manylinux" in platforms and "musllinux" not in platforms:
        return True, "musl"
    if libc == "gnu" and "musllinux" in platforms and "manylinux" not in platforms:
        # Before 3.11 only the Pythons that distributions patched said musl.
        return any((python_of(tag) or (0, 0)) >= (3, 11) for tag in package.tags), "glibc"
    return None


def _python(subject: Subject, package: Package, builds: list[Binary]) -> Iterator[Finding]:
    first, python = builds[0], subject.interpreter
    tags = {naming.python_tag(each.name) for each in builds}
    abis = {tag.abi for tag in package.tags} if package.wheel else set()
    wanted = {f"{m[1]}.{m[2]}" for abi in abis if (m := re.match(r"cp(\d)(\d+t?)", abi))}
    fix = "Build with that Python, and let it name the file (EXT_SUFFIX in sysconfig)."
    named = f"{first.name} is named for Python {naming.python_tag(first.name)}"
    if None not in tags and wanted and not wanted & tags:
        cause = f"{named}, but the wheel is tagged for {min(wanted)}, which will not find it."
        yield WRONG_PYTHON.found(Severity.ERROR, builds, (), cause, fix)
    elif None not in tags and abis == {"abi3"} and len(tags) == 1:
        cause = f"{named}, but the wheel is tagged abi3, so later ones install it too."
        fix = "Build against the limited API, and name the file NAME.abi3.so."
        severity = error_if(not subject.is_on_demand(first))
        yield WRONG_PYTHON.found(severity, builds, (), cause, fix)
    elif python.is_chosen and not package.wheel:
        suffixes = {each.name[each.name.index(".") :] for each in builds}
        if not suffixes & set(python.suffixes):
            cause = f"Python {python.version} will not find {first.name}: it imports only names "
            cause += f"that end in {' or '.join(python.suffixes)}."
            is_helper = package.is_distribution and all(t.abi == "none" for t in package.tags)
            yield WRONG_PYTHON.found(error_if(not is_helper), builds, (), cause, fix)
    for build in builds:
        tag = naming.python_tag(build.name)
        for dll in filter(None, (_PYTHON_DLL.fullmatch(need.name) for need in build.needs)):
            if tag and tag != f"{dll[1]}.{dll[2]}":
                cause = f"{build.name} is named for Python {tag}, but is linked to {dll[0]}."
                yield WRONG_PYTHON.found(Severity.ERROR, [build], [dll[0]], cause, fix)
