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
BOUND_TWICE = Rule(
    "bound-twice",
    "Two pybind11 modules bind the same C++ type.",
    "They share one table of types, so the second import fails with 'type is already registered'. "
    "Bind the type with py::module_local(), or in one module that the other imports.",
)
RULES = (BINDING_INTERNALS, BOUND_TWICE)

# The key under which each library keeps its tables. nanobind joins its key from two strings.
_PYBIND11 = re.compile(rb"__pybind11_internals_v\d\w*(?=\0)")
_NANOBIND = re.compile(
    rb"\0((?:__nb_internals_)?(?:v\d+_|nanobind_)?[a-z]+_(?:lib(?:std)?cpp|md|mt)\w*)(?=\0)"
)
_NANOBIND_KEY = "__nb_internals_"
# The name in the typeinfo of a class, inside a namespace or outside.
_TYPE_NAME = re.compile(rb"\0(N(?:\d+[A-Za-z_]\w*?)E|\d+[A-Z]\w*)(?=\0)")
_BINDS = re.compile(r"pybind11::class_<([\w:]+)[,>]")
_NOT_BOUND = re.compile(
    r"(?:std|__\w+|pybind11|nanobind|boost|absl|google|fmt|Eigen|tsl|llvm|nlohmann|spdlog)::"
    r"|_?Py|.*(?:[<(]|(?i:error|exception)|::detail::|::internal::)"
)


def check(subject: Subject) -> Iterator[Finding]:
    key, types = cache(_key), cache(_types)
    modules = [each for each in subject.binaries if key(each)]
    for one, other in combinations(modules, 2):
        is_one_module = naming.module_name(one.path) == naming.module_name(
            other.path
        ) and subject.package(one) is subject.package(other)
        if (
            key(one) == key(other)
            and "pybind11" in (key(one) or ())
            and not is_one_module
            and not subject.is_shipped(one, other)
            and fits(one, other)
        ):
            yield from _bound_twice(subject, one, other, types(one) & types(other))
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


def _bound_twice(
    subject: Subject, one: Binary, other: Binary, shared: set[str]
) -> Iterator[Finding]:
    packages = [subject.inputs.packages[each] for each in (one, other)]
    # Builds of one module for several processors, and packages that depend on each other, work.
    if all(each.is_distribution for each in packages) and _are_related(subject, *packages):
        return
    if shared and (names := sorted(_bound(one, shared) & _bound(other, shared))):
        yield BOUND_TWICE.found(
            Severity.WARNING,
            [one, other],
            names,
            f"{one.name} and {other.name} both bind {examples(names)} with the same pybind11 "
            'internals. Unless one is module-local, the second import fails with "is already '
            'registered".',
            "Bind it with py::module_local(), or in one module that the other imports.",
        )


def _bound(binary: Binary, types: set[str]) -> set[str]:
    """Those that it instantiates `class_` for or, if it is stripped, has a Python name for."""
    if binary.is_stripped:
        # The Python name is often the C++ name with a prefix. A mangled name has a digit there.
        own = {each.rpartition(":")[2]: each for each in types}
        pattern = rf"(?<![\d:])({'|'.join(map(re.escape, own))})(?=\0)"
        return {own[name] for name in binary.strings(re.compile(pattern.encode()))}
    symbols = [*binary.exports, *(each.name for each in binary.hidden_symbols())]
    spelled = [demangle(name) for name in symbols if name.startswith("_ZN8pybind116class_")]
    bound = [
        (found[1], "module_local" in each) for each in spelled if (found := _BINDS.search(each))
    ]
    return types & {name for name, _ in bound} - {name for name, is_local in bound if is_local}


def _are_related(subject: Subject, one: Package, other: Package) -> bool:
    return one.name == other.name or any(
        each.name == second.name
        for first, second in ((one, other), (other, one))
        for each in subject.index.requirements(first).packages
    )


def _work_together(subject: Subject, one: Package, other: Package) -> bool:
    """Unrelated packages often hold the same third-party class, and never pass it."""
    is_loose = not (one.is_distribution and other.is_distribution)
    return is_loose or bool(subject.order) or _are_related(subject, one, other)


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
