"""An extension must suit the Python, the stable ABI and the NumPy that it is used with."""

import re
from collections.abc import Iterator
from functools import cache

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from triage.auditing import naming, requirements
from triage.auditing.finding import RULES, Finding, Severity, error_if, examples
from triage.auditing.package import Package, distributions_in
from triage.auditing.subject import PYTHON_API, Subject, uses_python
from triage.auditing.tags import python_of
from triage.system.binary.model import Binary

WRONG_PYTHON = RULES["wrong-python"]
STABLE_ABI = RULES["stable-abi"]
NUMPY_ABI = RULES["numpy-abi"]

_PYTHON_DLL = re.compile(r"python(\d)(\d+t?)(?:_d)?\.dll", re.IGNORECASE)
_SUFFIX = re.compile(r"\.cpython-\d+t?(d?)m?-(?:(\w+)-linux-(gnu|musl)\w*|darwin)\.so$")
_PROCESSORS = ("x86_64", "aarch64", "s390x")  # Those that suffixes and tags spell alike.
_ONE_PYTHON = re.compile(r"python3\d+\.dll", re.IGNORECASE)
# Where NumPy's headers, pybind11 and rust-numpy get the C API. Since NumPy 2 they know _core too.
_TABLE, _NUMPY_2 = "_ARRAY_API", "numpy._core"
_NUMPY_1 = ("numpy.core._multiarray_umath\0", "numpy.core.multiarray\0")
_FIRST_PYTHON_OF_NUMPY_2 = (3, 9)


def _wrong_pythons(subject: Subject) -> Iterator[Finding]:
    """An extension's suffix and its libpython must suit the Python that imports it."""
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


def _outside_stable_abi(subject: Subject) -> Iterator[Finding]:
    """An abi3 extension may use only the stable ABI of the oldest Python that its tag names."""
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
        severity = error_if(subject.is_essential(binary))
        cause = f"{binary.name} imports {examples(newer)}. {newer[0]} is in the stable ABI only "
        cause += f"since Python {major}.{minor}, but the wheel's tag admits "
        cause += f"{oldest[0]}.{oldest[1]}."
        fix = f"Tag the wheel cp{major}{minor}-abi3, or compile with "
        fix += f"Py_LIMITED_API=0x{oldest[0]:02x}{oldest[1]:02x}0000."
        yield STABLE_ABI.found(severity, [binary], newer, cause, fix, f"{package.name} newer")
    if outside := [name for name in names if name not in added]:
        # Once it is installed, only this Python matters, and unresolved-import asks that.
        is_installed = package.is_distribution and not package.wheel
        severity = Severity.NOTE if is_installed else Severity.WARNING
        cause = f"{binary.name} is built as abi3, but imports {examples(outside)}, which no "
        cause += "version of the stable ABI has. Another Python may lack it, or have changed it."
        fix = "Define Py_LIMITED_API for every source file, or build a wheel for each Python."
        yield STABLE_ABI.found(severity, [binary], outside, cause, fix, f"{package.name} outside")
    for need in (each.name for each in binary.needs if oldest and _ONE_PYTHON.fullmatch(each.name)):
        cause = f"{binary.name} is in an abi3 wheel, but is linked to one Python's {need}."
        yield STABLE_ABI.found(Severity.ERROR, [binary], [need], cause, "Link it to python3.lib.")


@cache
def _stable_abi() -> dict[str, tuple[int, int]]:
    """The version of Python that added each symbol."""
    from abi3info import DATAS, FUNCTIONS

    added = {symbol.name: each.added for symbol, each in FUNCTIONS.items()}
    added |= {symbol.name: each.added for symbol, each in DATAS.items()}
    return {name: (version.major, version.minor) for name, version in added.items()}


def _numpy_1_builds(subject: Subject) -> Iterator[Finding]:
    """An extension that was compiled against NumPy 1 cannot be used with NumPy 2."""
    for package, binaries in subject.members.items():
        old = list(filter(_is_for_numpy_1, binaries)) if package.name != "numpy" else []
        if old and (verdict := _verdict(subject, package)):
            severity, why = verdict
            if severity is Severity.ERROR:
                severity = error_if(any(map(subject.is_essential, old)))
            cause = "NumPy 2 refuses a module that was built for the C API of NumPy 1, as "
            cause += f"{examples(each.name for each in old)} {'were' if old[1:] else 'was'}. {why}"
            fix = "Build against NumPy 2 (with pybind11 2.12 or later), or require numpy<2."
            yield NUMPY_ABI.found(severity, old, (), cause, fix)


def _is_for_numpy_1(binary: Binary) -> bool:
    found = binary.mentions([_TABLE, _NUMPY_2, *_NUMPY_1]) if uses_python(binary) else set()
    return _TABLE in found and _NUMPY_2 not in found and not found.isdisjoint(_NUMPY_1)


def _verdict(subject: Subject, package: Package) -> tuple[Severity, str] | None:
    python = subject.interpreter
    if not package.wheel:
        info = distributions_in(package.root).get("numpy") or python.installed("numpy")
        if not info or naming.numbers(version := info.stem.partition("-")[2]) < [2]:
            return None
        is_certain = package.is_distribution or python.is_chosen
        return error_if(is_certain), f"NumPy {version} is installed."
    newest = [python_of(tag) if tag.abi != "abi3" else None for tag in package.tags]
    if newest and all(each and each < _FIRST_PYTHON_OF_NUMPY_2 for each in newest):
        return None
    wanted = _on_numpy(subject, [package])
    specifiers = wanted + _on_numpy(subject, subject.index.requirements(package).packages)
    releases = (f"2.{minor}.{patch}" for minor in range(10) for patch in range(7))
    if not any(all(release in each for each in specifiers) for release in releases):
        return None
    if not wanted:
        return Severity.WARNING, "The wheel's requirements do not rule out NumPy 2."
    return Severity.ERROR, f"The wheel requires numpy{wanted[0]}, so pip gives it NumPy 2."


def _on_numpy(subject: Subject, packages: list[Package]) -> list[SpecifierSet]:
    found = (r for each in packages for r in requirements.applicable(each, subject.interpreter))
    return [each.specifier for each in found if canonicalize_name(each.name) == "numpy"]


CHECKS = (_wrong_pythons, _outside_stable_abi, _numpy_1_builds)
