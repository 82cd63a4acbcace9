"""Modules can pass a bound C++ type to each other only if their binding libraries agree."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations

from triage.auditing import naming
from triage.auditing.finding import RULES, Finding, Severity, examples
from triage.auditing.library_index import may_share_process
from triage.auditing.package import Package
from triage.auditing.subject import Subject, uses_python
from triage.system.binary.demangle import demangle
from triage.system.binary.model import Binary

BINDING_INTERNALS = RULES["binding-internals"]
BOUND_TWICE = RULES["bound-twice"]

# The key under which each library keeps its tables. nanobind joins its key from two strings.
_PYBIND11 = re.compile(rb"__pybind11_internals_v\d\w*(?=\0)")
_NANOBIND = re.compile(
    rb"\0((?:__nb_internals_)?(?:v\d+_|nanobind_)?[a-z]+_(?:lib(?:std)?cpp|md|mt)\w*)(?=\0)"
)
_NANOBIND_KEY = "__nb_internals_"
# The name in the typeinfo of a class, inside a namespace or outside.
_TYPE_NAME = re.compile(rb"\0(N(?:\d+[A-Za-z_]\w*?)E|\d+[A-Za-z]\w*)(?=\0)")
_BINDS = re.compile(r"pybind11::class_<([\w:]+)[,>]")
_NOT_BOUND = re.compile(
    r"(?:std|__\w+|pybind11|nanobind|boost|absl|google|fmt|Eigen|tsl|llvm|nlohmann|spdlog)::"
    r"|_?Py|.*(?:[<(]|(?i:error|exception)|::detail::|::internal::)"
)


def _bindings(subject: Subject) -> Iterator[Finding]:
    """Compares the binding libraries of each two modules that may be imported together."""
    key, types = cache(_key), cache(_types)
    modules = [each for each in subject.binaries if key(each)]
    pairs = list(combinations(modules, 2))
    pairs += ((one, other) for one in modules for other in _required(subject, one) if key(other))
    for one, other in (pair for pair in pairs if may_share_process(*pair)):
        (library, first), (same, second) = key(one) or ("", ""), key(other) or ("", "")
        if first == second and library == "pybind11" and _is_untried(subject, one, other):
            yield from _bound_twice(one, other, types(one) & types(other))
        is_apart = library == same and first != second and _work_together(subject, one, other)
        # A plain lower-case name is most often a struct of the C library, which nobody binds.
        common = types(one) & types(other) if is_apart else ()
        if shared := sorted(each for each in common if "::" in each or each[0].isupper()):
            cause = f"{one.name} and {other.name} both use {examples(shared)}, but have different "
            cause += f"{library} internals: {first} and {second}. A type that one binds is unknown "
            cause += "to the other, and passing it is a TypeError."
            fix = f"Build both with the same {library}, C++ library and ABI options."
            topic = " ".join(sorted([first, second]))
            yield BINDING_INTERNALS.found(Severity.WARNING, [one, other], shared, cause, fix, topic)


def _is_untried(subject: Subject, one: Binary, other: Binary) -> bool:
    """Builds of one module for several processors, and packages that depend on each other, work."""
    mine, theirs = subject.inputs.packages[one], subject.package(other)
    if theirs is None or subject.is_shipped(one, other):
        return False
    if mine.is_distribution and theirs.is_distribution:
        return not _are_related(subject, mine, theirs)
    return mine is not theirs or naming.module_name(one.path) != naming.module_name(other.path)


def _bound_twice(one: Binary, other: Binary, shared: set[str]) -> Iterator[Finding]:
    if shared and (names := sorted(_bound(one, shared) & _bound(other, shared))):
        cause = f"{one.name} and {other.name} both bind {examples(names)} with the same pybind11 "
        cause += 'internals. Unless one is module-local, the second import fails with "is already '
        cause += 'registered".'
        fix = "Bind it with py::module_local(), or in one module that the other imports."
        yield BOUND_TWICE.found(Severity.WARNING, [one, other], names, cause, fix)


def _bound(binary: Binary, types: set[str]) -> set[str]:
    """Those that it instantiates `class_` for or, if it is stripped, has a Python name for."""
    if binary.is_stripped:
        # The Python name is often the C++ name with a prefix. A mangled name has a digit there.
        own = {each.rpartition(":")[2]: each for each in types}
        pattern = rf"(?<![\d:])({'|'.join(map(re.escape, own))})(?=\0)"
        return {own[name] for name in binary.strings(re.compile(pattern.encode()))}
    symbols = [*binary.exports, *(each.name for each in binary.hidden_symbols())]
    spelled = [demangle(name) for name in symbols if name.startswith("_ZN8pybind116class_")]
    bound = [(m[1], "module_local" in each) for each in spelled if (m := _BINDS.search(each))]
    return types & {name for name, _ in bound} - {name for name, is_local in bound if is_local}


def _are_related(subject: Subject, one: Package, other: Package) -> bool:
    """Whether the two are one project, or one requires the other."""
    mine, theirs = ({p.name for p in subject.index.requirements(e).packages} for e in (one, other))
    return one.name == other.name or other.name in mine or one.name in theirs


def _work_together(subject: Subject, one: Binary, other: Binary) -> bool:
    """Unrelated packages often hold the same third-party class, and never pass it."""
    mine, theirs = subject.inputs.packages[one], subject.package(other)
    if theirs is None or subject.order or not (mine.is_distribution and theirs.is_distribution):
        return True
    return _are_related(subject, mine, theirs)


def _required(subject: Subject, binary: Binary) -> Iterator[Binary]:
    """The files of its package's requirements that are not audited themselves."""
    audited = {each.name for each in subject.members}
    for package in subject.index.requirements(subject.inputs.packages[binary]).packages:
        for path in package.libraries if package.name not in audited else ():
            if not naming.is_hash_renamed(path.name):
                yield from subject.index.at(path)


def _key(binary: Binary) -> tuple[str, str] | None:
    """The binding library, and the key of its internals."""
    if not uses_python(binary):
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


CHECKS = (_bindings,)
