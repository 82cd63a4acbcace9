"""Modules can pass a bound C++ type to each other only if their binding libraries agree."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations

from triage.auditing import naming
from triage.auditing.finding import Finding, Rule, Severity, examples
from triage.auditing.library_index import fits
from triage.auditing.package import Package
from triage.auditing.subject import PYTHON_API, Subject
from triage.system.binary.demangle import demangle
from triage.system.binary.model import Binary

BINDING_INTERNALS = Rule(
    "binding-internals",
    "Two modules share a C++ type, but not their pybind11 or nanobind internals.",
    "Each keeps its own table of bound types, so an object from one is an 'incompatible function "
    "argument' to the other. Build both with one version of the binding library and one C++ ABI.",
)
RULES = (BINDING_INTERNALS,)

# The key under which each library keeps its tables. nanobind joins its key from two strings.
_PYBIND11 = re.compile(rb"__pybind11_internals_v\d\w*(?=\0)")
_NANOBIND = re.compile(
    rb"\0((?:__nb_internals_)?(?:v\d+_|nanobind_)?[a-z]+_(?:lib(?:std)?cpp|md|mt)\w*)(?=\0)"
)
_NANOBIND_KEY = "__nb_internals_"
# The name in the typeinfo of a class, inside a namespace or outside.
_TYPE_NAME = re.compile(rb"\0(N(?:\d+[A-Za-z_]\w*?)E|\d+[A-Z]\w*)(?=\0)")
_NOT_BOUND = re.compile(
    r"(?:std|__\w+|pybind11|nanobind|boost|absl|google|fmt|Eigen|tsl|llvm|nlohmann|spdlog)::"
    r"|_?Py|.*(?:[<(]|(?i:error|exception)|::detail::|::internal::)"
)


def check(subject: Subject) -> Iterator[Finding]:
    key, types = cache(_key), cache(_types)
    modules = [each for each in subject.binaries if key(each)]
    pairs = [
        (one, other)
        for one, other in combinations(modules, 2)
        if _work_together(subject, subject.inputs.packages[one], subject.inputs.packages[other])
    ]
    for one in modules:
        pairs += ((one, other) for other in _required(subject, one) if key(other))
    for one, other in pairs:
        (library, first), (same, second) = key(one) or ("", ""), key(other) or ("", "")
        tags = {naming.python_tag(each.name) for each in (one, other)} - {None}
        if library != same or first == second or not fits(one, other) or len(tags) > 1:
            continue
        if shared := sorted(types(one) & types(other)):
            yield BINDING_INTERNALS.found(
                Severity.WARNING,
                [one, other],
                shared,
                f"{one.name} and {other.name} both use {examples(shared)}, but have different "
                f"{library} internals: {first} and {second}. A type that one binds is unknown to "
                "the other, and passing it is a TypeError.",
                f"Build both with the same {library}, C++ library and ABI options.",
                topic=" ".join(sorted([first, second])),
            )


def _work_together(subject: Subject, one: Package, other: Package) -> bool:
    """Unrelated packages often hold the same third-party class, and never pass it."""
    is_required = any(
        each.name == second.name
        for first, second in ((one, other), (other, one))
        for each in subject.index.requirements(first).packages
    )
    is_loose = not (one.is_distribution and other.is_distribution)
    return one.name == other.name or is_required or is_loose or bool(subject.order)


def _required(subject: Subject, binary: Binary) -> Iterator[Binary]:
    """The files of its package's requirements that are not audited themselves."""
    audited = {each.name for each in subject.members}
    for package in subject.index.requirements(subject.inputs.packages[binary]).packages:
        for path in package.libraries if package.name not in audited else ():
            if not naming.is_hash_renamed(path.name):
                yield from subject.index.at(path)


def _key(binary: Binary) -> tuple[str, str] | None:
    """The binding library, and the key of its internals."""
    if not any(PYTHON_API.match(each.name) for each in binary.imports):
        return None
    if keys := binary.strings(_PYBIND11):
        return "pybind11", min(keys)
    keys = binary.strings(_NANOBIND) if binary.mentions([_NANOBIND_KEY]) else set()
    return ("nanobind", max(keys, key=len).removeprefix(_NANOBIND_KEY).strip("_")) if keys else None


def _types(binary: Binary) -> set[str]:
    """The classes that it has typeinfo for, its own or imported."""
    names = {f"_ZTI{each}" for each in binary.strings(_TYPE_NAME)}
    names.update(each.name for each in binary.imports if re.match(r"_ZTI[N\d]", each.name))
    spelled = (text for name in names if (text := demangle(name)) != name)
    classes = (each.removeprefix("typeinfo for ") for each in spelled)
    return {each for each in classes if not _NOT_BOUND.match(each)}
